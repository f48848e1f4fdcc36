// Run as if by a user. A copy of nothing would leave the clipboard as it is, so it gets a type that no page asks for.
(() => {
  const copy = (event) => {
    event.clipboardData.setData("application/x-empty", "");
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("copy", copy, { capture: true, once: true });
  return document.execCommand("copy");
})();

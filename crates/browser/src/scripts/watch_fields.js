// Runs before a page's own scripts, and notes what the browser says of a field in a bubble, which is no part of the page.
(() => {
  const KEY = Symbol.for("coact.complaint");
  if (window[KEY]) return;
  const frames = window[Symbol.for("coact.frames")];
  let complaint;
  frames.on("complaint", (heard) => void (complaint ??= heard));

  // A silent check sends the same event.
  let silent = 0;
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    const check = prototype.checkValidity;
    prototype.checkValidity = function () {
      silent++;
      try {
        return check.call(this);
      } finally {
        silent--;
      }
    };
  }
  const { setTimeout: later } = window[Symbol.for("coact.clock")]?.real ?? window;
  const hear = (event) => {
    const field = event.target;
    // The bubble is at the field that then takes the focus.
    const report = () => {
      if (event.defaultPrevented || !field.validationMessage || !field.matches(":focus")) return;
      const name = field.ariaLabel || field.labels?.[0]?.innerText || field.placeholder || field.name || field.type;
      frames.callTop("complaint", [name, field.validationMessage].map((text) => text.replace(/\s+/g, " ").trim().slice(0, 300)));
    };
    if (!silent) later(report);
  };
  addEventListener("invalid", hear, true);
  // The event does not leave a shadow tree.
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    root.addEventListener("invalid", hear, true);
    return root;
  };
  Object.defineProperty(window, KEY, { value: () => [complaint, (complaint = undefined)][0] });
})();

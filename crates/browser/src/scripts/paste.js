// Called on a code editor, or on what holds one. Gives it text as the clipboard would, and says whether it took it.
function (text) {
  const input = focusedIn(this.getRootNode().activeElement);
  // Ace closes a lone bracket even then, unless it is told not to.
  const ace = input.closest(".ace_editor")?.env?.editor;
  if (ace && text.length === 1 && !ace.getReadOnly()) return (ace.insert(text, true), true);
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }));
}

// In scope for every script that is called on a node.
const watcher = window[Symbol.for("coact.watcher")];
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
const elementOf = (node) => (node.nodeType === Node.TEXT_NODE ? (node.parentElement ?? parentOf(node)) : (node.documentElement ?? node));
const lineOf = (element) => {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
};
const elementsIn = (root) => [...root.querySelectorAll("*")].flatMap((it) => (it.shadowRoot ? [it, ...elementsIn(it.shadowRoot)] : it));
const announce = (field) => {
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
};
const brief = (text, length) => {
  const letters = [...(text ?? "").replace(/\s+/g, " ").trim()];
  return letters.length > length ? `${letters.slice(0, length).join("")}…` : letters.join("");
};
// A long list is not shown whole, so a near miss is answered with what it could mean.
const optionsLike = (list, text) => {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const shared = (option) => words.filter((word) => option.label.toLowerCase().includes(word)).length;
  const like = [...list.options].filter((option) => !option.disabled && shared(option)).sort((a, b) => shared(b) - shared(a));
  return like.length ? ` It has ${like.slice(0, 10).map((option) => `'${brief(option.label, 80)}'`).join(", ")}.` : "";
};
const focusedIn = (element) => {
  const inner = (element?.shadowRoot ?? element?.contentDocument)?.activeElement;
  return inner ? focusedIn(inner) : element;
};
// Monaco, CodeMirror 5 and 6 and Ace, and the parts of them that take the keys.
const EDITORS = ".monaco-editor, .CodeMirror, .cm-editor, .ace_editor";
const EDITOR_INPUTS = `.native-edit-context, .monaco-editor .inputarea, .CodeMirror > div > textarea,
  .CodeMirror-code[contenteditable], .cm-content, .ace_text-input`;

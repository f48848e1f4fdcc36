// Called on the element that an agent types into, after a click or with `focus`. Readies the focused field for new text.
// Returns "ready", "selected" where the old text is left for the first key to replace, "no field", or "editor" or "frame"
// for a field that only its own shortcut can empty.
function ({ focus, onlyItself, strokes }) {
  const element = elementOf(this);
  // A click on an editor may land on its margin.
  if (element?.matches(EDITORS)) element.querySelector(EDITOR_INPUTS)?.focus();
  else if (focus) (element?.closest("label")?.control ?? element?.closest("[contenteditable]") ?? element)?.focus();
  let field = focusedIn(this.getRootNode().activeElement ?? (this.ownerDocument ?? this).activeElement);
  const isOwn = () => lineOf(field).includes(element) || lineOf(element).includes(field) || element.closest("label")?.control === field;
  if (!field?.matches(`:read-write, iframe, ${EDITOR_INPUTS}`) || (onlyItself && this.isConnected && !isOwn())) return "no field";
  // A code editor holds only part of its text in the page, and a frame from another origin hides its focus.
  if (field.matches(EDITOR_INPUTS)) return "editor";
  if (field.localName === "iframe") return "frame";
  const home = field.ownerDocument;
  home.execCommand("selectAll");
  if (field.isContentEditable) return "selected";

  // Some pages draw the field anew on every input, and the next key would be lost with the old one.
  const step = (it) => (it.id ? `#${CSS.escape(it.id)}` : `${it.localName}:nth-child(${[...it.parentNode.children].indexOf(it) + 1})`);
  const line = lineOf(field).filter((it) => it.getRootNode() === field.getRootNode());
  const named = line.findIndex((it) => it.id);
  const [root, path] = [field.getRootNode(), line.slice(0, named < 0 ? undefined : named + 1).map(step).reverse().join(">")];
  const followTwin = () => {
    const twin = !field.isConnected && root.querySelector(path);
    if (!twin) return;
    (field = twin).focus();
    home.getSelection().modify("move", "forward", "documentboundary");
  };
  if (strokes === 0) return "selected";
  const typing = new AbortController();
  const listen = (type, listener) => home.defaultView.addEventListener(type, listener, { capture: true, signal: typing.signal });
  listen("keydown", followTwin);
  listen("keyup", () => (followTwin(), --strokes > 0 || typing.abort()));
  listen("mousedown", () => typing.abort());
  // A field that formats on each key adds to its value, whatever is selected.
  if (field.value) home.execCommand("delete");
  followTwin();
  if (field.value) home.execCommand("selectAll");
  return "ready";
}

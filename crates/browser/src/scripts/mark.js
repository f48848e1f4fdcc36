// What an element is known by on another visit: how deep its frame lies, its place in the document, and its name.
(element) => {
  const path = [];
  for (let at = element; at.parentNode; at = at.parentNode instanceof ShadowRoot ? at.parentNode.host : at.parentNode) {
    path.unshift([...at.parentNode.children].indexOf(at));
  }
  let depth = 0;
  for (let frame = window; frame !== top; frame = frame.parent) depth += 1;
  const isField = element.isContentEditable || element.matches("input, textarea, select");
  const [label, ...others] = ["aria-label", "name", "placeholder", "title", "alt"].map((name) => element.getAttribute(name));
  const name = [label, !isField && element.textContent.trim(), ...others].find(Boolean)?.replace(/\s+/g, " ") ?? "";
  return { depth, path: path.join("."), tag: element.localName, name: [...name].slice(0, 80).join("") };
}

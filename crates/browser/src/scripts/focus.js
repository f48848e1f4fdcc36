// Called on a node: gives the focus to it, or to the control that it labels or is part of. Returns whether one took it.
function () {
  const element = elementOf(this);
  return [element.matches(EDITORS) && element.querySelector(EDITOR_INPUTS), element.closest("label")?.control, ...lineOf(element)].some((candidate) => {
    if (!candidate || candidate === document.body) return false;
    candidate.focus();
    return candidate.getRootNode().activeElement === candidate;
  });
}

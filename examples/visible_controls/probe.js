// Finds the controls in the window from the DOM alone, and notes which of them each click would work. The page hears no click.
(() => {
  const ROLES = "button link checkbox radio switch tab menuitem option combobox textbox slider".split(" ");
  const NATIVE = `a[href], button, input, select, textarea, summary, [contenteditable=true], ${ROLES.map((role) => `[role=${role}]`)}`;
  const showsHand = (element) => element && getComputedStyle(element).cursor === "pointer";
  const fieldOf = (element) => element.closest("label")?.control;
  // The control that a click on this element works.
  const worked = (element) => {
    for (let at = element; at; at = at.parentElement) {
      if (at.matches(NATIVE)) return at;
      if (at.matches("label") && at.control) return at.control;
      if (showsHand(at) && !showsHand(at.parentElement) && !at.closest("a[href], button") && !fieldOf(at)) return at;
    }
  };
  const lines = new Map();
  let line;
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "pointerover", "mouseover", "mouseenter"]) {
    const intercept = (event) => {
      if (!line) return;
      event.stopImmediatePropagation();
      if (type !== "pointerdown") event.preventDefault();
      if (type === "pointerup") lines.get(worked(event.target))?.push(line);
    };
    addEventListener(type, intercept, true);
  }
  window.probe = {
    find: () => {
      for (const element of document.querySelectorAll("body *")) {
        const control = worked(element);
        if (!control || lines.has(control) || control.matches(":disabled")) continue;
        const isSeen = ({ left, top, width, height }) =>
          Math.min(width, height) >= 4 && document.elementFromPoint(left + width / 2, top + height / 2) === element;
        if (element.checkVisibility({ opacityProperty: true }) && [...element.getClientRects()].some(isSeen)) lines.set(control, []);
      }
    },
    next: (described) => {
      line = described;
      scrollTo({ top: 0, behavior: "instant" });
    },
    tell: () => [...lines].map(([it, found]) => [it.cloneNode().outerHTML.slice(0, 140) + it.textContent.replace(/\s+/g, " ").slice(0, 30), found]),
  };
})();

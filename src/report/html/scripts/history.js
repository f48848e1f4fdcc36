// How far the page is scrolled and what has the focus, which each step of the history keeps beside its address.

history.scrollRestoration = "manual";
const focusable = () => [...document.body.querySelectorAll(":is(a, button, input, select, summary, section):not(dialog *)")];

function keepSpot() {
  // Under the viewer, the spot is that of the task's row.
  if (!viewer.open) history.replaceState({ top: scrollY, focus: focusable().indexOf(document.activeElement) }, "");
}

function goToSection(section) {
  Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true });
  section.scrollIntoView();
}

function returnToSpot() {
  const [spot, section] = [history.state, byId(openTaskId() === undefined ? place.anchor : "tasks")];
  if (viewer.open) shown.row.scrollIntoView({ block: "center" });
  else if (spot) {
    const element = focusable()[spot.focus];
    if (element?.matches("section")) element.tabIndex = -1;
    element ? element.focus({ preventScroll: true }) : document.activeElement.blur();
    scrollTo(0, spot.top);
  } else if (section) goToSection(section);
}

// A browser refuses to have its history rewritten many times a second.
let spotIsDue;
for (const change of ["scroll", "focusin"]) {
  addEventListener(change, () => {
    clearTimeout(spotIsDue);
    spotIsDue = setTimeout(keepSpot, 150);
  });
}
addEventListener("beforeunload", keepSpot);


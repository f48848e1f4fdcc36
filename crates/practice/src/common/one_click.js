// A double click acts once. Its second click can land on the next page, so this runs before a page has any control.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// Draws the page whenever the reader's place changes.

const sections = [...document.querySelectorAll("nav a")].map((link) => [link, link.hash.slice(1)]);

function draw() {
  byId("more").open = place.query.has("more");
  drawGrid();
  drawViewer();
  for (const [link, anchor] of sections) link.href = addressOf(anchor, place.query);
}

function followAddress() {
  clearTimeout(spotIsDue);
  readAddress();
  draw();
  returnToSpot();
}

// A link within the page. A browser finds a section by itself only where no filter follows its name.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [anchor, query] = link.getAttribute("href").slice(1).split("?");
  // A chart's bar asks for just its own episodes.
  const cleared = link.closest("svg") ? [...filters.map(({ name }) => [name, null]), ["agent", null], ...new URLSearchParams(query)] : [];
  link.focus({ preventScroll: true });
  go(Object.fromEntries(cleared), { anchor, page: true });
  goToSection(byId(anchor));
});
byId("more").ontoggle = ({ target: { open } }) => open !== place.query.has("more") && go({ more: open ? "yes" : null });
addEventListener("place", draw);
// It also comes for an address that the reader types.
addEventListener("popstate", followAddress);
// By then a browser has put back the controls of an earlier visit, which the address overrides.
addEventListener("pageshow", followAddress);
followAddress();

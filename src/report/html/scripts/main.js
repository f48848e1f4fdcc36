// Draws the page whenever the reader's place changes.

const sections = [...document.querySelectorAll("nav a")].map((link) => [link, link.hash.slice(1)]);

function draw() {
  drawGrid();
  drawViewer();
  for (const [link, anchor] of sections) link.href = addressOf(anchor, place.query);
}

// A browser finds a section by itself only where no filter follows its name.
function followAddress() {
  const wasOpen = viewer.open;
  readAddress();
  draw();
  const section = byId(openTaskId() === undefined ? place.anchor : "tasks");
  if (!wasOpen || !byId("unknown").hidden) section?.scrollIntoView();
}

for (const [link, anchor] of sections) link.addEventListener("click", () => byId(anchor).scrollIntoView());
addEventListener("place", draw);
addEventListener("hashchange", followAddress);
// By then a browser has put back the controls of an earlier visit, which the address overrides.
addEventListener("pageshow", draw);
followAddress();

// Suggestions are links in the search box, and buttons that fill the field in the route planner.
for (const box of document.querySelectorAll(".suggest")) {
  const input = box.querySelector("input");
  const list = box.querySelector(".suggestions");
  let timer;
  const close = () => {
    clearTimeout(timer);
    list.replaceChildren();
  };
  const suggestion = ({ label, path }) => {
    if (input.type === "search") return Object.assign(document.createElement("a"), { textContent: label, href: path });
    const onclick = () => {
      input.value = label;
      input.focus();
      close();
    };
    return Object.assign(document.createElement("button"), { textContent: label, type: "button", onclick });
  };
  const suggest = async () => {
    const q = input.value;
    const places = await (await fetch(`/suggest?${new URLSearchParams({ q })}`)).json();
    if (input.value === q && document.activeElement === input) list.replaceChildren(...places.map(suggestion));
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(suggest, 100);
  });
  box.addEventListener("keydown", (event) => event.key === "Escape" && close());
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, (event) => box.contains(event.target) || close());
  }
}

const map = document.querySelector(".map svg");
if (map) {
  const view = map.viewBox.baseVal;
  for (const button of document.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => {
      const factor = Math.min(Math.max(view.width * button.dataset.zoom, 600), 8000) / view.width;
      view.x += (view.width * (1 - factor)) / 2;
      view.y += (view.height * (1 - factor)) / 2;
      view.width *= factor;
      view.height *= factor;
    });
  }
  map.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    const pixelsAMetre = map.getScreenCTM().a;
    view.x -= event.movementX / pixelsAMetre;
    view.y -= event.movementY / pixelsAMetre;
  });
}

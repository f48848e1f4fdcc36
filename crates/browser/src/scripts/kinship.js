// Called on a node: finds the marked element in its document, and says how the two are related and where that one is.
(markOf) => function ({ mark, search }) {
  const find = () => {
    const alike = elementsIn(document).filter((element) => element.localName === mark.tag).map((element) => ({ element, ...markOf(element) }));
    const fitting = alike.filter(({ depth, name, path }) => depth === mark.depth && (name === mark.name || path === mark.path));
    const shared = (one, other) => one.filter((step, place) => step === other[place]).length;
    const score = ({ name, path }) => {
      const paths = [path, mark.path].map((own) => own.split("."));
      return 1000 * (name === mark.name) + shared(...paths) + shared(...paths.map((own) => own.toReversed()));
    };
    return fitting.sort((a, b) => score(b) - score(a))[0]?.element;
  };
  // All the nodes of a document are asked in one search.
  const KEY = Symbol.for("coact.marked");
  if (window[KEY]?.search !== search) window[KEY] = { search, element: find() };
  const marked = window[KEY].element;
  if (!marked || this === document) return null;

  const [own, line] = [lineOf(elementOf(this)), lineOf(marked)];
  const isPair = marked.control === own[0] || own[0].control === marked;
  const down = isPair ? 0 : own.findIndex((at) => line.includes(at));
  // A menu that opens under the pointer has no box until then, or lies where no scrolling leads.
  const isDrawn = (element) => {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    const scrolled = (axis) => lineOf(element).reduce((sum, at) => sum + at[axis], 0);
    const isThere = right + scrolled("scrollLeft") > 0 && bottom + scrolled("scrollTop") > 0;
    return width > 0 && height > 0 && isThere && element.checkVisibility({ visibilityProperty: true });
  };
  const drawn = line.find(isDrawn) ?? marked;
  const box = drawn.getBoundingClientRect();
  let point = [box.left + box.width * mark.share[0], box.top + box.height * mark.share[1]];
  const isPane = (at) => at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY) && !at.matches("html, body");
  const panes = [new DOMRect(0, 0, innerWidth, innerHeight), ...lineOf(drawn).slice(1).filter(isPane).map((at) => at.getBoundingClientRect())];
  const lies = panes.some((pane) => point[1] >= pane.bottom) ? "down" : panes.some((pane) => point[1] < pane.top) ? "up" : null;
  for (let frame = window; frame !== top && point; frame = frame.parent) {
    const around = frame.frameElement?.getBoundingClientRect();
    point = around && [point[0] + around.left, point[1] + around.top];
  }
  return { up: isPair ? 0 : line.indexOf(own[down]), down, isHidden: drawn !== marked, lies, point: point?.map(Math.round) };
}

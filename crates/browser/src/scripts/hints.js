// Says what each of these elements, which have no name, looks like or is called by its page. Null for one that is hidden.
function (...elements) {
  const MAX_LETTERS = 80;
  const fileIn = (address) => /([^/#?"]+?)(\.\w+)?(\?[^"]*)?("\))?$/.exec(/^(url\(")?(data|blob):/.test(address) ? "" : address)?.[1];
  const picture = (element) => {
    const { content, backgroundImage, maskImage } = getComputedStyle(element);
    const styled = [content, backgroundImage, maskImage].find((value) => value?.startsWith("url("));
    return fileIn(styled ?? (element.localName === "use" ? element.href.baseVal : element.localName === "img" ? element.src : ""));
  };
  const colour = (element) => {
    const isShape = element instanceof SVGGeometryElement;
    const [written, computed] = isShape
      ? [element.style.fill || element.getAttribute("fill"), getComputedStyle(element).fill]
      : [element.style.backgroundColor, getComputedStyle(element).backgroundColor];
    const [red, green, blue, alpha] = /^rgb/.test(computed) ? computed.match(/[\d.]+/g).map(Number) : [0, 0, 0, 0];
    if (alpha === 0) return undefined;
    return /^[a-z]+$/.test(written ?? "") ? written : `#${[red, green, blue].map((level) => level.toString(16).padStart(2, "0")).join("")}`;
  };
  // Other attributes can hold what a person is not shown, such as the answer.
  const first = (parts, names) => parts.flatMap((part) => names.map((name) => part.getAttribute(name))).find(Boolean);
  const words = (element, field) => {
    // The accessibility tree leaves out the text of a checkbox's label.
    if (field && element.localName === "label" && element.innerText.trim()) return [element.innerText];
    const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 6)];
    const title = first(parts, ["title", "aria-label", "alt", "data-tooltip"]) ?? element.querySelector("title")?.textContent;
    const purpose = first([field ?? element, ...parts], ["data-action", "data-icon", "name", "id", "data-testid"]);
    const classes = first([element], ["class"]);
    if (element.matches("input, select, textarea")) return [title ?? purpose ?? classes ?? element.parentElement?.dataset?.action];
    const image = parts.map(picture).find(Boolean);
    const shape = element instanceof SVGGeometryElement || element.localName === "canvas" ? element.localName : undefined;
    return title ? [title, classes] : [shape, purpose, classes, first(parts.slice(1), ["class"]), image, !image && parts.length === 1 && colour(element)];
  };
  return elements.map((element) => {
    if (!element.checkVisibility?.({ visibilityProperty: true })) return null;
    // A switch is often a label around a checkbox of no size.
    const field = element.closest("label")?.control;
    const distinct = new Set(words(element, field).filter(Boolean).join(" ").split(/\s+/));
    return { words: brief([...distinct].join(" "), MAX_LETTERS), tag: element.localName };
  });
}

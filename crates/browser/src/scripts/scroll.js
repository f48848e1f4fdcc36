// Scrolls the pane that holds this node or, called on the document, what a wheel at `point` would move. `by` is in
// pixels, or else in sizes of the pane. The page hears a wheel unless this is a second try, with its `reactions` before
// the first. Returns an `Outcome` of `scroll.rs`.
function ({ by: [right, down], inPixels, point, modifiers, reactions }) {
  const isRoot = (pane) => pane === pane.ownerDocument.scrollingElement;
  const shown = (pane) => {
    const view = pane.ownerDocument.defaultView;
    const r = isRoot(pane) ? new DOMRect(0, 0, view.innerWidth, view.innerHeight) : pane.getBoundingClientRect();
    const [left, top] = [Math.max(r.left, 0), Math.max(r.top, 0)];
    const size = (length, most) => Math.max(0, isRoot(pane) ? length : Math.min(length, most));
    const width = size(Math.min(r.right, view.innerWidth) - left, pane.clientWidth);
    return new DOMRect(left, top, width, size(Math.min(r.bottom, view.innerHeight) - top, pane.clientHeight));
  };
  const area = (pane) => shown(pane).width * shown(pane).height;
  const travel = (pane) => Math.max(down ? pane.scrollHeight - pane.clientHeight : 0, right ? pane.scrollWidth - pane.clientWidth : 0);
  const scrolls = (pane) => {
    if (!(travel(pane) > 1)) return false;
    const { overflowX, overflowY } = getComputedStyle(pane);
    return isRoot(pane) || /auto|scroll/.test(`${down && overflowY} ${right && overflowX}`);
  };
  const moves = (pane) => {
    const [before, { width, height }] = [`${pane.scrollLeft} ${pane.scrollTop}`, inPixels ? { width: 1, height: 1 } : shown(pane)];
    pane.scrollBy({ left: right * width, top: down * height, behavior: "instant" });
    return before !== `${pane.scrollLeft} ${pane.scrollTop}`;
  };
  const hitAt = (x, y, root = document) => {
    const hit = root.elementFromPoint(x, y);
    const { left, top } = hit?.getBoundingClientRect() ?? {};
    if (hit?.contentDocument) return hitAt(x - left, y - top, hit.contentDocument) ?? hit;
    return hit?.shadowRoot && hit.shadowRoot !== root ? (hitAt(x, y, hit.shadowRoot) ?? hit) : hit;
  };
  const outwards = (element) => (element ? [...lineOf(element), ...outwards(element.ownerDocument.defaultView.frameElement)] : []);
  const page = document.scrollingElement ?? document.documentElement;
  const isFirstTry = reactions === undefined;
  const reactionsNow = window[Symbol.for("coact.changes")]?.().reactions ?? 0;
  const centre = [innerWidth / 2, innerHeight / 2];
  // Whether the page has taken it for itself.
  const takesWheel = (target, [clientX, clientY] = point ?? centre) => {
    const [deltaX, deltaY] = inPixels ? [right, down] : [right * innerWidth, down * innerHeight];
    const held = { altKey: !!(modifiers & 1), ctrlKey: !!(modifiers & 2), shiftKey: !!(modifiers & 8) };
    const wheel = { deltaX, deltaY, clientX, clientY, ...held, view: window, bubbles: true, cancelable: true, composed: true };
    return !target.dispatchEvent(new WheelEvent("wheel", wheel));
  };
  const nameOf = (pane) => {
    if (pane === page) return "";
    const home = pane.ownerDocument;
    if (isRoot(pane)) return brief(home.defaultView.frameElement?.title || home.title || "frame", 40);
    const label = pane.ariaLabel || pane.ariaLabelledByElements?.[0]?.textContent || pane.labels?.[0]?.textContent || pane.title;
    return brief(label || pane.querySelector("h1, h2, h3, h4, caption")?.textContent || pane.innerText || pane.localName, 40);
  };
  const isAtEnd = (pane) => {
    const [at, room, way] = down ? [pane.scrollTop, pane.scrollHeight - pane.clientHeight, down] : [pane.scrollLeft, pane.scrollWidth - pane.clientWidth, right];
    return way > 0 ? at >= room - 1 : at <= 0;
  };
  // A feed may load on a wheel at its end. Any sooner, a page that scrolls by script would move twice.
  const sendsWheel = isFirstTry && !inPixels;
  const moved = (pane) => {
    if (sendsWheel && isAtEnd(pane)) takesWheel(isRoot(pane) ? (pane.ownerDocument.body ?? pane) : pane);
    return { moved: nameOf(pane) };
  };
  const verdict = (panes, targets) => {
    const pane = panes.find(moves);
    if (pane) return moved(pane);
    if (!isFirstTry) return reactionsNow === reactions ? "end" : "taken";
    const [first, second] = sendsWheel ? targets.filter(Boolean) : [];
    // The pointer may rest outside the feed. What holds both hears the wheel once.
    const apart = second && outwards(second).findLast((element) => !outwards(first).includes(element));
    if (first && !takesWheel(first) && apart) {
      const stop = (event) => event.stopPropagation();
      apart.addEventListener("wheel", stop);
      takesWheel(second, centre);
      apart.removeEventListener("wheel", stop);
    }
    return { still: reactionsNow };
  };

  if (this !== document) {
    const element = elementOf(this);
    const around = outwards(element.contentDocument?.scrollingElement ?? element);
    // A page may cut a long list off with no way to scroll it, and still expect its end to be used.
    const cutsOff = (pane) => travel(pane) > 1 && area(pane) > area(page) / 20 && getComputedStyle(pane).overflow === "hidden";
    return verdict([around.find(scrolls) ?? around.find(cutsOff)].filter(Boolean), [element]);
  }
  const hit = point && hitAt(...point);
  if (hit?.localName === "iframe" && !hit.contentDocument && inPixels) return "foreign";
  // A map or a canvas takes the wheel for itself.
  if (hit && inPixels && isFirstTry && takesWheel(hit)) return "taken";
  const isLayer = (element) => getComputedStyle(element).position === "fixed" || element.matches(":modal");
  const panesAround = (element) => outwards(element).filter((pane) => pane !== page && scrolls(pane));

  // After the panes under the pointer, the main content: a dialog in the middle of the window, a long document, or the largest pane on top.
  const central = hitAt(...centre);
  const layer = outwards(central).findLast(isLayer);
  const likely = [...panesAround(hit), ...(!layer && travel(page) > innerHeight / 4 ? [page] : [])].find(moves);
  if (likely) return moved(likely);
  const isOnTop = (pane) => {
    const { left, top, width, height } = shown(pane);
    return outwards(hitAt(left + width / 2, top + height / 2)).includes(pane);
  };
  const panes = [...elementsIn(document).filter((pane) => pane !== page && scrolls(pane) && isOnTop(pane)), ...panesAround(central)];
  const inLayer = panes.filter((pane) => outwards(pane).includes(layer));
  const [largest] = (inLayer.length > 0 ? inLayer : panes).sort((one, other) => area(other) - area(one));
  const isMain = largest && (inLayer.length > 0 || travel(page) <= innerHeight / 4 || area(largest) > area(page) / 3);
  return verdict(isMain ? [largest, page] : [page], [hit, central]);
}

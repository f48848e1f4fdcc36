// Runs before a page's own scripts, and lets the harness tell changes that the text of an observation leaves out.
(() => {
  const KEY = Symbol.for("coact.changes");
  if (window[KEY]) return;
  const listen = (types, listener) => types.forEach((type) => addEventListener(type, listener, { capture: true, passive: true }));
  let reactions = 0;
  let awaitsReaction = false;
  // The elements that have changed lately. It watches from the first input on, so that it does not slow a page's loading.
  const MAX_TOUCHED = 500;
  let touched = [];
  const observer = new MutationObserver((changes) => {
    if (awaitsReaction) reactions++;
    awaitsReaction = false;
    const nodes = changes.slice(-MAX_TOUCHED).flatMap(({ type, target, addedNodes }) => (type === "attributes" ? target : [...addedNodes]));
    touched = [...new Set([...touched, ...nodes.filter((node) => node instanceof Element)])].slice(-MAX_TOUCHED);
  });
  listen(["mousedown", "keydown", "wheel"], (event) => {
    awaitsReaction = true;
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    if (event.type === "wheel") return;
    // What is drawn, or changed under a shadow root, cannot be watched.
    const isDrawn = event.type === "keydown" ? document.querySelector("canvas, video") : event.target.closest?.("canvas, video, select");
    if (isDrawn || event.composedPath().some((node) => node instanceof ShadowRoot)) reactions++;
  });
  listen(["input", "change", "toggle", "invalid", "copy", "cut"], () => reactions++);
  const scrolled = new Set();
  listen(["scroll"], ({ target }) => target !== document && scrolled.add(target));

  const place = (element) => JSON.stringify(element?.getBoundingClientRect());
  const isInView = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight && element.checkVisibility();
  };
  const hash = (numbers) => {
    let sum = 0;
    for (let at = 0; at < numbers.length; at++) sum = Math.imul(sum ^ (sum >>> 15) ^ numbers[at], 16_777_619);
    return sum;
  };
  // Each that a page has drawn on, with the kind of its context. That includes those in shadow trees.
  const canvases = new Map();
  const { getContext } = HTMLCanvasElement.prototype;
  const known = new WeakSet();
  HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
    const context = getContext.call(this, kind, ...options);
    if (context && !known.has(this)) canvases.set(new WeakRef(this), kind);
    if (context) known.add(this);
    return context;
  };
  const pixels = (canvas, kind) => {
    // Only a plain canvas keeps what it has shown, and one with another origin's picture does not give it away.
    if (kind !== "2d") return reactions;
    try {
      const [width, height] = [Math.min(canvas.width, innerWidth), Math.min(canvas.height, innerHeight)];
      const copy = new OffscreenCanvas(width, height).getContext("2d");
      copy.drawImage(canvas, 0, 0, width, height);
      return hash(new Int32Array(copy.getImageData(0, 0, width, height).data.buffer));
    } catch {
      return reactions;
    }
  };
  const look = (element) => {
    const { color, background, borderColor, opacity, transform, visibility, fill, stroke, d } = getComputedStyle(element);
    const picture = element.currentSrc?.replace(location.origin, "");
    const style = [color, background.replaceAll(location.origin, ""), borderColor, opacity, transform, visibility, fill, stroke, d];
    return hash(new TextEncoder().encode([place(element), picture, ...style].join()));
  };
  // Equal where the canvases and the changed elements in view look the same. What animates never does.
  const looks = () => {
    for (const canvas of canvases.keys()) if (!canvas.deref()) canvases.delete(canvas);
    touched = touched.filter((element) => element.isConnected);
    const drawn = [...canvases].map(([canvas, kind]) => [canvas.deref(), kind]).filter(([canvas]) => isInView(canvas));
    const animated = new Set(touched.length ? document.getAnimations().filter((it) => it.playState === "running").map((it) => it.effect?.target) : []);
    const styled = touched.filter((element) => isInView(element) && !animated.has(element)).map(look);
    return [...drawn.map(([canvas, kind]) => pixels(canvas, kind)), ...styled].reduce((sum, part) => (sum + part) | 0, 0) || "";
  };
  const state = () => {
    let focused = document.activeElement;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    for (const pane of scrolled) if (!pane.isConnected) scrolled.delete(pane);
    const range = getSelection();
    const isEditing = focused?.matches(":read-write");
    const selected = isEditing || range?.type === "Range" ? [range.anchorOffset, range.focusOffset, String(range).length] : [];
    const own = {
      scroll: [scrollX, scrollY, ...[...scrolled].flatMap((pane) => [pane.scrollLeft, pane.scrollTop])].join(),
      selection: [...selected, ...(isEditing ? [focused.selectionStart, focused.selectionEnd, place(focused)] : [])].join(),
      focus: place(focused) ?? "",
      looks: String(looks()),
      reactions,
    };
    for (const frame of Array.prototype.slice.call(window)) {
      try {
        for (const [key, value] of Object.entries(frame[KEY]())) own[key] += value;
      } catch {
        // Whatever happens in a frame of another origin may be a change.
        if (focused?.localName === "iframe") own.reactions += ++reactions;
      }
    }
    return own;
  };
  Object.defineProperty(window, KEY, { value: state });
})();

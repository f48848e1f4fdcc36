// Runs before a page's own scripts, and lets the harness's scripts in a tab's frames call each other, across origins too.
(() => {
  const KEY = Symbol.for("coact.frames");
  if (window[KEY]) return;
  const handlers = new Map();
  const hear = (name, value, sender) => handlers.get(name)?.(value, sender);
  // Only a frame of the same origin gives an answer.
  const call = (frame, name, value) => {
    try {
      return frame[KEY].hear(name, value, window);
    } catch {
      frame?.postMessage({ coactCall: name, value }, "*");
    }
  };
  const receive = (event) => {
    if (!event.data?.coactCall) return;
    event.stopImmediatePropagation();
    hear(event.data.coactCall, event.data.value, event.source);
  };
  addEventListener("message", receive, true);

  // Each frame reports to the top one, as no list has those in shadow trees.
  const frames = new Set();
  handlers.set("join", (_, frame) => void frames.add(frame));
  const callAll = (name, value) => {
    for (const frame of frames) if (!frame || frame.closed) frames.delete(frame);
    return [...frames].map((frame) => call(frame, name, value));
  };
  const value = { hear, callAll, callTop: (name, value) => call(top, name, value), on: (name, handler) => handlers.set(name, handler) };
  Object.defineProperty(window, KEY, { value });
  value.callTop("join");
})();

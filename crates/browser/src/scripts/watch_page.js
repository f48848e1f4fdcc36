// Runs before a page's own scripts, and lets the harness wait for its short timers, databases and animations.
(() => {
  const KEY = Symbol.for("coact.watcher");
  if (window[KEY]) return;
  const LONGEST_MS = 1000;
  // A callback that has fired this often with no input between is a clock or a poll. Libraries yield to
  // the event loop through one function, many times a step, without being clocks.
  const recurringAfter = (delay) => (delay >= 500 ? 1 : delay > 20 ? 3 : 100);
  const { setTimeout: start, clearTimeout: cancel, setInterval: repeat, Promise: NativePromise } = window;
  const { requestAnimationFrame: nextFrame, cancelAnimationFrame: cancelFrame } = window;
  // Our own waiting is in real time.
  const clock = window[Symbol.for("coact.clock")];
  const real = clock?.real ?? { setTimeout, clearTimeout, requestAnimationFrame, now: performance.now.bind(performance) };
  const { setTimeout: later, clearTimeout: callOff, requestAnimationFrame: onFrame, now } = real;
  const waiting = new Set();
  const firings = new Map();
  const recurring = new Set();

  window.setTimeout = function (callback, delay, ...args) {
    if (typeof callback !== "function" || delay > LONGEST_MS) return start(callback, delay, ...args);
    const source = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
    const id = start(() => {
      waiting.delete(id);
      firings.set(source, (firings.get(source) ?? 0) + 1);
      callback.apply(window, args);
    }, delay);
    if (firings.get(source) >= recurringAfter(delay)) recurring.add(source);
    // A library's one wrapper can look like a clock, and still be what answers a key.
    if (!recurring.has(source) || window.event instanceof UIEvent) waiting.add(id);
    return id;
  };

  // A script animates with a fast interval or a chain of frames. Each is kept with the time until which it is waited for,
  // which has passed already for one that no input started.
  const FAST_MS = 50;
  const fastIntervals = new Map();
  const frameRequests = new Map();
  let lastInput = -Infinity;
  let chainDeadline;
  const followsInput = () => now() - lastInput < LONGEST_MS;
  const deadline = () => (followsInput() ? now() + LONGEST_MS : 0);
  window.setInterval = function (callback, delay, ...args) {
    if (typeof callback !== "function" || delay > LONGEST_MS) return repeat(callback, delay, ...args);
    const id = repeat(() => {
      waiting.delete(id);
      callback.apply(window, args);
    }, delay);
    if (followsInput()) waiting.add(id);
    if (!(delay > FAST_MS)) fastIntervals.set(id, deadline());
    return id;
  };
  window.requestAnimationFrame = function (callback) {
    if (typeof callback !== "function") return nextFrame(callback);
    const id = nextFrame((time) => {
      chainDeadline = frameRequests.get(id);
      frameRequests.delete(id);
      try {
        callback(time);
      } finally {
        chainDeadline = undefined;
      }
    });
    frameRequests.set(id, chainDeadline ?? deadline());
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    frameRequests.delete(id);
    cancelFrame(id);
  };
  for (const name of ["clearTimeout", "clearInterval"]) {
    window[name] = (id) => {
      waiting.delete(id);
      fastIntervals.delete(id);
      cancel(id);
    };
  }
  // An application that keeps its login in a database shows nothing until it has read that.
  const awaitEach = ({ prototype }, method, endings) => {
    const native = prototype[method];
    prototype[method] = function (...args) {
      const work = native.apply(this, args);
      waiting.add(work);
      for (const ending of endings) work.addEventListener(ending, () => waiting.delete(work));
      return work;
    };
  };
  awaitEach(IDBFactory, "open", ["success", "error", "blocked"]);
  awaitEach(IDBDatabase, "transaction", ["complete", "abort"]);
  for (const input of ["mousedown", "keydown", "input", "scroll"]) {
    addEventListener(input, () => firings.clear(), { capture: true, passive: true });
  }
  for (const input of ["mousemove", "mousedown", "mouseup", "keydown", "input", "wheel"]) {
    addEventListener(input, () => (lastInput = now()), { capture: true, passive: true });
  }

  const scripted = () => [...fastIntervals.values(), ...frameRequests.values()];
  // A frame of another origin is not drawn while it is out of view, and an animation there never gets to start.
  const unstarted = new WeakSet();
  const isStuck = (animation) => {
    const wasUnstarted = unstarted.delete(animation);
    if (animation.pending) unstarted.add(animation);
    return wasUnstarted && animation.pending;
  };
  // `isStuck` remembers what it is shown, so this must not stop at the first match.
  const styled = (longest) =>
    document.getAnimations().filter((a) => a.playState === "running" && a.effect?.getComputedTiming().endTime <= longest && !isStuck(a)).length > 0;
  const animating = () => scripted().some((until) => until > now()) || styled(LONGEST_MS);
  // Whether anything may be on its way across the page.
  const moving = () => scripted().length > 0 || styled(Number.MAX_VALUE);

  const afterFrame = (then) => {
    // A tab that is not shown draws no frames.
    const fallback = later(then, 100);
    onFrame(() => {
      callOff(fallback);
      later(then, 0);
    });
  };
  // Long enough for any animation to take a step.
  const pause = () => new NativePromise((resolve) => later(afterFrame, FAST_MS, resolve));
  // No event of the browser's says that a link with `download` was followed, until the file's first bytes come.
  const asked = [];
  window.navigation?.addEventListener("navigate", (event) => event.downloadRequest !== null && asked.push(event));

  // The top frame asks each frame, itself included, and gathers what they tell it.
  const frames = window[Symbol.for("coact.frames")];
  let isBusy;
  let news = {};
  frames.on("poll", () => {
    const complaint = window[Symbol.for("coact.complaint")]();
    frames.callTop("status", { isBusy: waiting.size > 0 || animating(), expectsDownload: asked.splice(0).length > 0, complaint });
    return true;
  });
  frames.on("status", (status) => {
    isBusy ||= status.isBusy;
    news.expectsDownload ||= status.expectsDownload;
    news.complaint ??= status.complaint;
  });
  const poll = (then) => {
    isBusy = false;
    // A frame of another origin is asked by one message and answers by another. All frames share a thread, so two
    // tasks later both have arrived, and a frame that runs no scripts has cost no wait.
    if (frames.callAll("poll").every(Boolean)) then();
    else later(later, 0, then);
  };
  // Gives the news once a frame has been drawn with nothing left to wait for, or after `patience` milliseconds.
  const idle = (patience) =>
    new NativePromise((resolve) => {
      const giveUp = now() + patience;
      const look = () =>
        poll(() => {
          if (isBusy && !clock?.isStopped() && now() < giveUp) return later(afterFrame, 10, look);
          resolve(news);
          news = {};
        });
      afterFrame(look);
    });
  Object.defineProperty(window, KEY, { value: { idle, moving, pause } });
})();

// Runs before a page's own scripts, and gives it a clock that the harness can stop. A timer of more than `longestReal`
// milliseconds does not run by itself, but by the time that the harness deals out, so that no machine's speed shows.
(longestReal) => {
  const KEY = Symbol.for("coact.clock");
  if (window[KEY]) return;
  const { setTimeout, clearTimeout, requestAnimationFrame, cancelAnimationFrame, Date: RealDate } = window;
  const [realNow, realDate] = [performance.now.bind(performance), RealDate.now];

  // How far the page's time is ahead of the real one, and where it stands while it is stopped.
  let lead = 0;
  let stoppedAt = null;
  // A loop that waits for the time to change must end.
  const now = () => (stoppedAt === null ? realNow() + lead : (stoppedAt += 0.001));
  const date = () => Math.round(realDate() + now() - realNow());
  let latestDate = 0;
  const steadyDate = () => (latestDate = Math.max(latestDate, date()));
  Performance.prototype.now = now;
  RealDate.now = steadyDate;
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (real, parts, target) => Reflect.construct(real, parts.length ? parts : [steadyDate()], target),
    apply: (real) => new real(steadyDate()).toString(),
  });
  // Frameworks drop an event that seems older than its listener.
  const stamps = new WeakMap();
  const realStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      if (!stamps.has(this)) stamps.set(this, Math.min(realStamp.call(this) + lead, stoppedAt ?? Infinity));
      return stamps.get(this);
    },
  });

  // A timer's `left` is what remains of its delay, from the real time `since` if it is running.
  const timers = new Map();
  let lastId = 0;
  const isDealt = (timer) => timer.delay > longestReal && timer.left > 0;
  const pause = (timer, time) => {
    clearTimeout(timer.handle);
    timer.left -= time - (timer.since ?? time);
    timer.since = null;
  };
  const arm = (timer, time = realNow()) => {
    if (stoppedAt !== null || timer.since !== null || isDealt(timer)) return;
    timer.since = time;
    timer.handle = setTimeout(() => {
      pause(timer, realNow());
      if (timer.repeats) {
        // An interval keeps its beat, and drops the ticks that it has missed.
        timer.left = timer.delay + (timer.left > -timer.delay ? Math.min(timer.left, 0) : 0);
        timer.wasSeen = false;
        arm(timer);
      } else timers.delete(timer.id);
      timer.fire();
    }, Math.ceil(timer.left));
  };
  const armAll = (time = realNow()) => [...timers.values()].sort((a, b) => a.left - b.left).forEach((timer) => arm(timer, time));
  const starter = (repeats) => (callback, wanted, ...args) => {
    const delay = Math.max(wanted | 0, 0);
    const fire = typeof callback === "function" ? () => callback.apply(window, args) : () => setTimeout(callback);
    timers.set(++lastId, { id: lastId, fire, delay, repeats, left: delay, since: null, wasSeen: false });
    arm(timers.get(lastId));
    return lastId;
  };
  [window.setTimeout, window.setInterval] = [false, true].map(starter);
  window.clearTimeout = window.clearInterval = (id) => {
    clearTimeout(timers.get(id | 0)?.handle);
    timers.delete(id | 0);
  };

  // Requests for a frame by their ids, and the real and the page's time of the latest frame.
  const drawings = new Map();
  let frame = [];
  const request = (id) => {
    drawings.get(id).handle ??= requestAnimationFrame((time) => {
      const drawing = drawings.get(id);
      drawing.handle = null;
      if (stoppedAt !== null) return;
      drawings.delete(id);
      if (frame[0] !== time) frame = [time, now()];
      drawing.callback.call(window, frame[1]);
    });
  };
  window.requestAnimationFrame = (callback) => {
    if (typeof callback !== "function") return requestAnimationFrame(callback);
    drawings.set(++lastId, { callback });
    request(lastId);
    return lastId;
  };
  window.cancelAnimationFrame = (id) => {
    cancelAnimationFrame(drawings.get(id | 0)?.handle ?? 0);
    drawings.delete(id | 0);
  };

  let seenAnimations = [];
  let startedAt = 0;
  const isUnderWay = (animation) => animation.playState === "running" && animation.timeline === document.timeline;
  // Whether one of these timers has come due.
  const shorten = (chosen, by) => {
    const time = realNow();
    for (const timer of chosen) {
      pause(timer, time);
      timer.left -= by;
    }
    armAll(time);
    // A short interval starts its beat anew, or it would come to tick twice in one step.
    for (const timer of chosen) if (timer.delay <= longestReal) timer.left = Math.max(timer.left, 0);
    return chosen.some((timer) => timer.left <= 0);
  };
  const orders = {
    stop() {
      const time = realNow();
      stoppedAt ??= time + lead;
      for (const timer of timers.values()) pause(Object.assign(timer, { wasSeen: true }), time);
      seenAnimations = document.getAnimations().filter(isUnderWay);
    },
    start() {
      if (stoppedAt === null) return;
      [lead, startedAt, stoppedAt] = [stoppedAt - realNow(), stoppedAt, null];
      armAll();
      for (const id of drawings.keys()) request(id);
    },
    // This much real time has gone by.
    pass: (time) => shorten([...timers.values()].filter(isDealt), time),
    // Moves on what was under way when the clock last stopped. The date follows as far as a timer needs it to.
    skip(time) {
      const seen = [...timers.values()].filter((timer) => timer.wasSeen);
      const needed = Math.min(time, seen.reduce((most, timer) => Math.max(most, timer.left), 0));
      lead += Math.max(0, startedAt + needed - now());
      startedAt += needed;
      for (const animation of seenAnimations.filter(isUnderWay)) animation.currentTime += time * animation.playbackRate;
      return shorten(seen, time) || seenAnimations.length > 0;
    },
  };
  const frames = window[Symbol.for("coact.frames")];
  frames.on("clock", ([order, time]) => orders[order](time));
  frames.on("clocks", (order) => frames.callAll("clock", order).includes(true));
  const order = (...order) => frames.callTop("clocks", order);

  // No order of the harness's arrives while a dialog is open.
  for (const name of ["alert", "confirm", "prompt"]) {
    const open = window[name];
    window[name] = (...args) => {
      if (stoppedAt !== null) return open(...args);
      orders.stop();
      order("stop");
      try {
        return open(...args);
      } finally {
        orders.start();
        order("start");
      }
    };
  }

  const real = { setTimeout, clearTimeout, requestAnimationFrame, now: realNow };
  Object.defineProperty(window, KEY, { value: { order, real, isStopped: () => stoppedAt !== null } });
}

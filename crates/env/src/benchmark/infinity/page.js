// Runs before an application's own scripts. Makes what it shows and stores depend on the agent's actions alone,
// not on the day or on chance.
(start) => {
  if (!location.protocol.startsWith("http")) return;
  const loads = Number(localStorage.getItem("coact.loads"));
  localStorage.setItem("coact.loads", loads + 1);

  // Applications make ids from the clock, so no two readings are the same.
  let now = Date.parse(start) + loads * 60_000;
  Date.now = () => now++;
  window.Date = new Proxy(Date, {
    construct: (real, parts, target) => Reflect.construct(real, parts.length ? parts : [now++], target),
    apply: (real) => new real(now++).toString(),
  });
  // The Park-Miller generator.
  let chance = 123_456_789 + loads;
  Math.random = () => (chance = (chance * 48_271) % 2_147_483_647) / 2_147_483_647;

  // The server keeps whichever push it reads last, so two at once could leave it with the older state.
  const send = window.fetch;
  let push = Promise.resolve({ ok: true });
  window.fetch = (resource, options) => {
    if (options?.method !== "PUT") return send(resource, options);
    return (push = push.catch(() => {}).then(() => send(resource, options)));
  };
  const lastPush = async () => {
    const { ok, status } = await push;
    if (!ok) throw new Error(`status ${status}`);
  };

  Object.defineProperty(window, Symbol.for("coact.infinity"), { value: { lastPush } });
}

// Reports the clicks, the typing and the keys of a program that drives the page, whether or not they are real events.
(send, [width, height], isPassword) => {
  const short = (text) => String(text ?? "").replace(/\s+/g, " ").trim().slice(0, 200);
  const describe = (target) => {
    const element = target.closest?.("a, button, input, select, textarea, [role]") ?? target;
    const name = element.ariaLabel || element.labels?.[0]?.innerText || element.innerText || element.placeholder || element.name;
    return `${element.localName} '${short(name).slice(0, 80)}'`;
  };
  const report = (event, target, more) => {
    const url = window === top ? location.href : (location.ancestorOrigins?.[0] ?? "");
    send(JSON.stringify({ event, url: url.slice(0, 2000), element: describe(target), ...more }));
  };
  // A field is reported once, when it is left or something else is done.
  let typing = null;
  // As they were at the last input, since a page may then empty or reveal them.
  const passwords = new WeakMap();
  const endTyping = () => {
    const [field, password] = [typing, passwords.get(typing)];
    typing = null;
    if (!field) return;
    // Any other element is the host of a closed shadow tree, whose field may be for a password.
    const isPlain = !password && (field.isContentEditable || field.matches?.("input, textarea, select"));
    report("type", field, { text: isPlain ? short(field.value ?? field.innerText) : "•••", password });
  };
  const listen = (kind, hear) => addEventListener(kind, (event) => hear(event, event.composedPath()[0]), true);
  listen("input", (_, target) => {
    if (/^(checkbox|radio)$/.test(target.type)) return;
    if (typing !== target) endTyping();
    typing = target;
    if (isPassword(target) || passwords.has(target)) passwords.set(target, { name: short(target.name || target.id), value: target.value.slice(0, 500) });
  });
  listen("click", ({ clientX, clientY, detail }, target) => {
    endTyping();
    // The program may have given the page another size than ours, by which points are drawn.
    const point = [(clientX * width) / innerWidth, (clientY * height) / innerHeight].map(Math.round);
    report("click", target, { point: detail && window === top ? point : null });
  });
  listen("keydown", ({ key }, target) => {
    if (!/^(Enter|Escape|Tab|Arrow.*|Page.*)$/.test(key)) return;
    endTyping();
    report("press", target, { text: key });
  });
  for (const kind of ["change", "submit", "pagehide"]) listen(kind, endTyping);
}

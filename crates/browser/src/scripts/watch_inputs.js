// Reports the clicks, the typing and the keys of whoever has the page, each with a cue by which it can be done again.
({ send, size: [width, height], isPassword, markOf, isPerson }) => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, label, [contenteditable=true], [role=button],
    [role=link], [role=tab], [role^=menuitem], [role=option]`;
  const short = (text) => String(text ?? "").replace(/\s+/g, " ").trim().slice(0, 200).toWellFormed();
  const describe = (target) => {
    const element = target.closest("a, button, input, select, textarea, [role]") ?? target;
    const name = element.ariaLabel || element.labels?.[0]?.innerText || element.innerText || element.placeholder || element.name;
    return `${element.localName} '${short(short(name).slice(0, 80))}'`;
  };
  const deed = (event, target, more) => {
    const url = window === top ? location.href : (location.ancestorOrigins?.[0] ?? "");
    return { event, url: url.slice(0, 2000), element: describe(target), ...more };
  };
  const textOf = (field) =>
    field.selectedOptions?.[0]?.label ?? field.value ?? field.innerText.replaceAll("\ufeff", "").replaceAll("\xa0", " ").trim();
  // An edit of formatted text or code is no new value, but keys at a caret.
  const isRich = (element) =>
    Boolean(element.closest(".monaco-editor, .CodeMirror, .cm-editor, .ace_editor")) ||
    (element.isContentEditable && Boolean(element.querySelector(":not(br)")) && element.textContent.replaceAll("\ufeff", "").trim() !== "");

  // The typing that is under way. Each report of it takes the place of the last.
  let typing = null;
  // The button is down. By its click, the page may have drawn the element anew.
  let pressed = null;
  // An input can make the browser or the page click something else, as a label does its field.
  let echoUntil = 0;
  // The field that has last asked for a file.
  let asking = null;
  const report = (told) => {
    if (pressed && told !== pressed) send(JSON.stringify(pressed));
    if (!told?.run) typing = null;
    pressed = null;
    if (told) send(JSON.stringify(told));
  };
  const clickOn = (target, { clientX, clientY, detail, isTrusted, type }) => {
    const [element, isAimed] = [target.closest(CONTROLS) ?? target, isTrusted && (detail > 0 || type === "pointerdown")];
    const box = element.getBoundingClientRect();
    const share = isAimed ? [(clientX - box.left) / box.width || 0, (clientY - box.top) / box.height || 0] : [0.5, 0.5];
    // A program may have given the page another size than ours, by which points are drawn.
    const point = isAimed && window === top ? [(clientX * width) / innerWidth, (clientY * height) / innerHeight].map(Math.round) : null;
    return deed("click", target, { point, cue: { do: "click", mark: { ...markOf(element), share }, at_caret: isRich(element) } });
  };
  const beginTyping = (field) => {
    if (typing?.field !== field) typing = { field, run: `${Math.random()}${performance.now()}`, mark: markOf(field), isRich: isRich(field), inserted: "" };
    return typing;
  };
  // Known from the first key on, since a page may then reveal one.
  const passwords = new WeakSet();
  const insert = (field, text) => {
    const own = beginTyping(field);
    if (own.isRich && text) report(deed("type", field, { run: own.run, text: short((own.inserted += text)), cue: { do: "insert", text: own.inserted } }));
  };
  const upload = (field) => {
    const names = [...field.files].map((file) => file.name);
    report(deed("upload", field, { text: short(names.join(", ")), cue: { do: "upload", mark: markOf(field), files: names, is_chosen: asking === field || isPerson } }));
    for (const file of [...field.files].filter((own) => isPerson && own.size <= 32 << 20)) {
      const reader = Object.assign(new FileReader(), { onload: () => send(JSON.stringify({ file: file.name, base64: reader.result.split(",").pop() })) });
      reader.readAsDataURL(file);
    }
  };

  const listeners = {
    pointerdown(event, target) {
      if (!event.isTrusted || event.button > 1) return;
      report(null);
      pressed = clickOn(target, event);
    },
    pointerup: () => pressed && ((echoUntil = performance.now() + 100), report(pressed)),
    click(event, target) {
      if (performance.now() < echoUntil || (event.isTrusted && event.detail > 0)) return;
      echoUntil = performance.now() + 5;
      report(clickOn(target, event));
    },
    beforeinput: ({ inputType, data }, target) => insert(target, inputType === "insertText" && data),
    paste: ({ clipboardData }, target) => isRich(target) && insert(target, clipboardData?.getData("text/plain")),
    input(_, field) {
      if (/^(checkbox|radio)$/.test(field.type)) return;
      if (field.type === "file") return upload(field);
      const { run, mark, isRich } = beginTyping(field);
      if (isPassword(field)) passwords.add(field);
      // Any other element is the host of a closed shadow tree, whose field may be for a password.
      if (!field.isContentEditable && !field.matches("input, textarea, select")) return report(deed("type", field, { run, text: "•••" }));
      const [text, name] = [textOf(field).toWellFormed(), short(field.name || field.id)];
      const shown = passwords.has(field) ? { text: "•••", password: { name, value: text } } : { text: short(text) };
      if (!isRich) report(deed("type", field, { run, ...shown, cue: { do: "type", mark, text } }));
    },
    keydown({ key = "", ctrlKey, metaKey, altKey, shiftKey }, target) {
      const [isCommand, isLetter] = [ctrlKey || metaKey, [...key].length === 1];
      if ((isLetter && (!isCommand || altKey || key === "v")) || /^(|Shift|Control|Meta|Alt.*|CapsLock|Dead|Process|Unidentified)$/.test(key)) return;
      // What such keys do to a plain field shows in its value.
      const isPlain = typing?.field === target ? !typing.isRich : (target.isContentEditable || target.matches("input, textarea, select")) && !isRich(target);
      const ofLines = target.matches("textarea, select") && !isCommand && /^(Enter|Arrow.*|Page.*)$/.test(key);
      if (isPlain && (ofLines || /^([acxyzZ]|Backspace|Delete|Home|End|ArrowLeft|ArrowRight)$/.test(key))) return;
      const keys = [isCommand && "Control", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+");
      if (key === "Enter") echoUntil = performance.now() + 100;
      report(deed("press", target, { text: keys, cue: { do: "press", keys } }));
    },
    pagehide: () => report(null),
  };
  const hear = (event) => {
    const [first] = event.composedPath();
    if (event.type === "click" && first.type === "file") asking = first;
    if (event.isTrusted || !isPerson) listeners[event.type](event, first instanceof Element ? first : document.documentElement);
  };
  const listen = () => Object.keys(listeners).forEach((kind) => addEventListener(kind, hear, true));
  listen();
  // An editor that writes its frame's document takes the listeners away with the old one.
  new MutationObserver(listen).observe(document, { childList: true });
}

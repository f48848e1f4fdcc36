// Runs before a page's own scripts, and notes what the browser says of a field in a bubble, which is no part of the page.
(() => {
  const KEY = Symbol.for("coact.complaint");
  if (window[KEY]) return;

  // A silent check sends the same event.
  let silent = 0;
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    const check = prototype.checkValidity;
    prototype.checkValidity = function () {
      silent++;
      try {
        return check.call(this);
      } finally {
        silent--;
      }
    };
  }
  const heard = [];
  const hear = (event) => void (silent || heard.push([event.target, event]));
  addEventListener("invalid", hear, true);
  // The event does not leave a shadow tree.
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    root.addEventListener("invalid", hear, true);
    return root;
  };
  // The bubble is at the field that has taken the focus.
  const isShown = ([field, event]) => !event.defaultPrevented && field.validationMessage && field.matches(":focus");
  const complaint = () => {
    const [field] = heard.splice(0).find(isShown) ?? [];
    if (!field) return;
    const name = field.ariaLabel || field.labels?.[0]?.innerText || field.placeholder || field.name || field.type;
    return [name, field.validationMessage].map((text) => text.replace(/\s+/g, " ").trim().slice(0, 300));
  };
  Object.defineProperty(window, KEY, { value: complaint });
})();

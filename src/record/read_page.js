// The page's address, and what a check could read on it, by the locator that would give it.
(() => {
  const [texts, fields] = [{ "document.body.innerText": document.body.innerText }, {}];
  for (const [place, { contentDocument: inner }] of [...document.querySelectorAll("iframe")].entries()) {
    if (inner?.body) texts[`document.querySelectorAll("iframe")[${place}].contentDocument.body.innerText`] = inner.body.innerText;
  }
  for (const field of document.querySelectorAll(":is(input, select, textarea):is([name], [id]):not([type=hidden], [type=password], [type=file])")) {
    const isBox = /^(checkbox|radio)$/.test(field.type);
    const having = (name) => `[${name}=${JSON.stringify(field.getAttribute(name))}]`;
    const selector = field.name ? having("name") + (isBox && field.hasAttribute("value") ? having("value") : "") : having("id");
    const [part, value] = isBox ? ["checked", String(field.checked)] : ["value", field.value];
    if (document.querySelector(selector) === field) fields[`document.querySelector(${JSON.stringify(selector)}).${part}`] = value;
  }
  return location.protocol.startsWith("http") && document.readyState !== "loading" ? { url: location.href, texts, fields } : null;
})();

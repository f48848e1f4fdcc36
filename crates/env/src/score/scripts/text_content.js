(selector) => document.querySelector(selector)?.textContent ?? ""

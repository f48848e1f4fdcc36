"use strict";
// Whatever a task, page or model wrote goes into the page through `make`, and so as text.

const byId = (id) => document.getElementById(id);
const spaced = (name) => String(name).replaceAll("_", " ");

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat().filter(Boolean));
  return element;
}

const part = (title, ...children) => make("div", "part", make("h4", "", title), ...children);

// A box that may scroll, which the keyboard must then reach.
const box = (className, text) => Object.assign(make("pre", className, text), { tabIndex: 0 });

function button(className, text, ariaLabel, onclick) {
  return Object.assign(make("button", className, text), { ariaLabel, title: ariaLabel, onclick });
}


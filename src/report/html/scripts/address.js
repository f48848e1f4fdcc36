// The reader's place, which the address holds as `#task-1000?differ=yes&turn=3`. The page is drawn from it alone.

const place = { anchor: "", query: new URLSearchParams() };

const openTaskId = () => place.anchor.match(/^task-(.*)/)?.[1].toLowerCase();
const addressOf = (anchor, query) => `#${anchor}${String(query) && `?${query}`}`;

function readAddress() {
  const [, anchor, query] = location.hash.match(/^#?([^?]*)(.*)/);
  Object.assign(place, { anchor, query: new URLSearchParams(query) });
}

// The changes that forget every turn and trial, which belong to one task.
function withoutPositions() {
  const names = [...place.query.keys()].filter((name) => /^(turn|trial)(\.|$)/.test(name));
  return Object.fromEntries(names.map((name) => [name, null]));
}

// A change is a value, a list of them, or nothing. Only a new `page` is a step for the Back button.
function go(changes, { anchor = place.anchor, page = false } = {}) {
  if (page) keepSpot();
  place.anchor = anchor;
  for (const [name, values] of Object.entries(changes)) {
    place.query.delete(name);
    for (const value of [values ?? []].flat()) if (value !== "") place.query.append(name, value);
  }
  dispatchEvent(new Event("place"));
  // Last, as a browser may refuse it while a key is held down.
  history[page ? "pushState" : "replaceState"](page ? null : history.state, "", addressOf(anchor, place.query));
}


// One turn of an episode.

// The plans made up to a turn, with the state of each phase after it.
function plansAt(turns, last) {
  const plans = [];
  for (const event of turns.slice(0, last + 1).flatMap((turn) => turn.events)) {
    const phases = plans.at(-1) ?? [];
    // The evidence agent names its steps. CoAct takes its phases in order.
    const state = { began: "current", accepted: "done", kept: "done", failed: "open", invalidated: "open" }[event?.event];
    const named = phases.find((phase) => phase.id && phase.id === event?.step);
    if (planIn(event)) {
      const isDone = ({ id, subtask }) => id && phases.some((old) => old.id === id && old.subtask === subtask && old.state === "done");
      const fresh = (phase, at) => (isDone(phase) ? "done" : at === 0 && !phase.id ? "current" : "open");
      plans.push(planIn(event).map(Object).map((phase, at) => ({ ...phase, state: fresh(phase, at) })));
    } else if (named && state) {
      named.state = state;
    } else if (event?.event === "verdict" && event.verdict === "move") {
      const at = phases.findIndex((phase) => !phase.id && phase.state === "current");
      if (at >= 0) phases[at].state = "done";
      if (at >= 0 && phases[at + 1]) phases[at + 1].state = "current";
    }
  }
  return plans;
}

function planView(turns, last) {
  const phaseView = ({ state, id, subtask, ...more }) => make("li", state, id && `${id}: `, subtask, make("div", "quiet", fieldViews(more)));
  return plansAt(turns, last).map((phases, number, plans) => {
    const [title, list] = [number ? `Replan ${number}` : "Plan", make("ol", "phases", phases.map(phaseView))];
    const isReplaced = number < plans.length - 1;
    return isReplaced ? make("details", "quiet", make("summary", "", `${title}, replaced`), list) : part(title, list);
  });
}

// Models that reply in JSON mostly do so on one line.
function readable(reply) {
  try {
    const value = JSON.parse(reply);
    return typeof value === "object" ? JSON.stringify(value, null, 2) : reply;
  } catch {
    return reply;
  }
}

function decisionView(turn) {
  const events = turn.events.map(eventView).filter(Boolean);
  const reply = ({ role, text, calls, reasoning, cut }) =>
    part(`Reply · ${role}${cut ? " · cut off" : ""}`, reasoning && box("reply quiet", reasoning), box("reply", [readable(text), ...calls].filter(Boolean).join("\n")));
  return [
    turn.action && part("Action", make("div", "action", make("code", "", turn.action), turn.element && ` on ${turn.element}`)),
    turn.problem && make("div", "problem", turn.problem),
    events.length > 0 && part("Events", events),
    ...turn.replies.map(reply),
  ];
}

// With the action's element marked. A compact observation has several elements on a line.
function markedText(text, target) {
  // Text on the page may look like an id, so the start of a line comes first.
  const after = (before) => text.match(new RegExp(`(?<=${before})\\[${target}\\] .*?(?= \\[\\d+\\] |$)`, "m"));
  const found = Number.isInteger(target) && (after("^\\t*") ?? after(" "));
  return found ? [text.slice(0, found.index), make("mark", "", found[0]), text.slice(found.index + found[0].length)] : text;
}

function pageView(title, { url, text, screenshot, target, point, note }) {
  const picture = (src) => Object.assign(make("img", ""), { src, alt: "Screenshot" });
  const dot = ([across, down]) =>
    Object.assign(make("span", "point"), { title: "Where the action landed", style: `left: ${100 * across}%; top: ${100 * down}%` });
  const link = (href) => Object.assign(make("a", "shot", picture(href), point && dot(point)), { href, target: "_blank" });
  const lines = text && box("page", markedText(text, target));
  return part(title, note && make("div", "", note), make("div", "quiet", url), screenshot && link(`./${screenshot}`), lines);
}


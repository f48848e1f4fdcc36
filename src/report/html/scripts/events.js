// What an agent noted in a turn, in words.

// Those whose names do not explain themselves.
const EVENT_TITLES = new Map([
  ["verdict", "The executor reports"],
  ["review", "The planner reviews"],
  ["collate", "The planner answers"],
  ["forced_stop", "The limit on exchanges is reached, so the planner must answer"],
  ["planned", "The rules for each step"],
  ["began", "An attempt begins"],
  ["accepted", "The evidence is accepted"],
  ["failed", "The attempt failed"],
  ["invalidated", "A result is out of date"],
  ["kept", "A result still holds"],
  ["halt", "The plan cannot go on"],
  ["stuck", "The reference solution does not fit the page"],
  ["handed_over", "The program takes over the browser"],
  ["skipped_output", "The program wrote lines that are no reply"],
  ["exit", "The program has ended"],
]);
const FIELD_NAMES = new Map([
  ["expected_state", "expected"],
  ["spent", "attempts spent"],
  ["stale", "out of date"],
  ["stderr", "standard error"],
]);
const VALUES = new Map([
  ["verdict move", "move (the phase is done)"],
  ["verdict continue", "continue (the phase is going well)"],
  ["verdict revise", "revise (it will try another way)"],
  ["verdict request", "request (it wants a new plan)"],
  ["decision revise", "revise (it makes a new plan)"],
  ["decision overrule", "overrule (the plan stays)"],
  ["decision answer", "answer (the work ends)"],
  ["cause budget_spent", "no attempt is left"],
  ["cause missing_evidence", "the evidence is missing"],
]);

const isNested = (value) => typeof value === "object" && value !== null;
const isBlank = (value) => value === null || value === "" || (isNested(value) && !Object.keys(value).length);
const planIn = (event) => [event?.phases, event?.steps].find((list) => event?.event === "plan" && Array.isArray(list));

function valueView(value) {
  if (Array.isArray(value)) return value.some(isNested) ? value.flatMap(valueView) : value.join(", ");
  if (isNested(value)) return make("div", "fields", fieldViews(value));
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value);
}

function fieldViews(fields) {
  const view = ([name, value]) =>
    make("div", "", make("span", "quiet", `${FIELD_NAMES.get(name) ?? spaced(name)}: `), VALUES.get(`${name} ${value}`) ?? valueView(value));
  return Object.entries(fields).filter(([, value]) => !isBlank(value)).map(view);
}

function eventView(event) {
  // A plan has a place of its own.
  if (planIn(event)) return null;
  const { event: name = "event", halt, ...fields } = isNested(event) ? event : { event };
  const title = EVENT_TITLES.get(name) ?? spaced(name).replace(/^./, (first) => first.toUpperCase());
  const details = valueView({ ...halt, ...fields });
  if (name === "planned") return make("details", "event", make("summary", "", title), details);
  return make("div", "event", make("b", "", title), details);
}


// One agent's episode, at one of its turns or at the page that it left.

// The agent's own turn or trial, or else that of all. A turn may lie beyond the episode, which keeps agents in step.
const numberIn = (name) => Number.parseInt(place.query.get(name), 10);
const positionOf = (name, agent) => [numberIn(`${name}.${agent}`), numberIn(name), usualPosition(name, agent), 1].find(Number.isFinite);

// With none in the address: a trial on which the agents differ, and the turn at which two runs part.
function usualPosition(name, agent) {
  if (name === "turn") return episodeOf(agent)?.parting?.turn;
  const chosen = shown.episodes.filter((episode) => chosenAgents().includes(episode.agent));
  const differs = (one) => one.status === "success" && chosen.some((other) => other.trial === one.trial && other.status === "failure");
  return chosen.find(differs)?.trial;
}

function episodeOf(agent) {
  const trials = shown.episodes.filter((episode) => episode.agent === agent);
  return trials.find((own) => own.trial === positionOf("trial", agent)) ?? trials[0];
}

function partingView({ parting }, turn) {
  if (parting?.turn !== turn) return null;
  const lines = parting.lines.map((line) => make(parting.isNew ? "ins" : "del", "", line));
  const only = lines.length ? "Only this episode has:" : "This episode has nothing that the other lacks.";
  return make("div", "parting", part(`First difference: ${parting.place}`, make("div", "quiet", only), lines.length && box("reply", lines)));
}

// The last page comes after the last turn.
const endOf = (episode) => episode.turns.length + 1;
const turnOf = (episode) => Math.max(1, Math.min(positionOf("turn", episode.agent), endOf(episode)));

function outcomeView(episode, intent) {
  const { status, cause, steps, tokens, cost, seconds } = episode;
  const effort = [
    spaced(episode.stop),
    steps !== null && `${steps} ${steps === 1 ? "step" : "steps"}`,
    tokens > 0 && `${tokens.toLocaleString("en")} tokens`,
    cost > 0 && `$${cost.toLocaleString("en", { maximumSignificantDigits: 3 })}`,
    seconds !== null && `${seconds.toFixed(1)} s`,
  ];
  const line = (name, text) => text && make("div", "fact", make("span", "quiet", name), make("div", "", text));
  return [
    make("h3", "", make("span", "agent", episode.agent), make("span", `mark ${status}`, status, cause && `: ${cause}`)),
    make("div", "quiet", effort.filter(Boolean).join(" · ")),
    // A page may make up the goal anew for each trial.
    line("Goal", !(intent && episode.objective.startsWith(intent)) && episode.objective),
    ...episode.pictures.filter(Boolean).map((file) => Object.assign(make("img", "given"), { src: `./${file}`, alt: "A picture of the task" })),
    line("Answer", episode.answer),
    line(status === "error" ? "Error" : "Score", episode.reason),
    line("But", episode.dissent),
    episode.judge.map((reply) => line("Judge", reply)),
  ].flat();
}

function trialsView(trials, episode) {
  const view = ({ agent, trial, status }) => {
    const choose = () => go({ [`trial.${agent}`]: trial, [`turn.${agent}`]: null });
    const element = button(`mark ${status}`, `Trial ${trial}`, `${agent}: trial ${trial}, ${status}`, choose);
    return Object.assign(element, { ariaCurrent: trial === episode.trial ? "true" : null });
  };
  return trials.length > 1 && make("div", "chips", trials.map(view));
}

function kindOf(turn) {
  if (turn.problem) return "failed";
  if (turn.events.some(planIn)) return "plans";
  // A program that drives the browser has no actions of ours.
  return turn.action || turn.events.some((event) => ["navigate", "click", "type", "press"].includes(event?.event)) ? "acts" : "thinks";
}

function stepperView(episode) {
  const { agent, turns } = episode;
  const [current, end] = [turnOf(episode), endOf(episode)];
  const chip = (kind, text, label, turn) => {
    const exists = turn >= 1 && turn <= end;
    const element = button(`chip ${kind}`, text, `${agent}: ${label}`, () => exists && go({ [`turn.${agent}`]: turn }));
    return Object.assign(element, { ariaDisabled: exists ? null : "true", ariaCurrent: turn === current ? "step" : null });
  };
  // Tab passes over the numbers, as the arrows reach each of them.
  const numbered = (turn, at) => Object.assign(chip(`${kindOf(turn)} ${episode.parting?.turn === at + 1 ? "parts" : ""}`, `${at + 1}`, `turn ${at + 1}`, at + 1), { tabIndex: -1 });
  const arrows = [chip("", "‹", "back", current - 1), chip("", "›", "on", current + 1)];
  return [
    make("div", "position", current < end ? `Turn ${current} of ${turns.length}` : `After turn ${turns.length} of ${turns.length}`),
    make("div", "chips", arrows, turns.map(numbered), chip("", "end", "last page", end)),
  ];
}

// The four rows of a column.
function columnView(episode, trials, intent) {
  const { turns, pages, lastPage } = episode;
  const outcome = [...outcomeView(episode, intent), trialsView(trials, episode)];
  const at = turnOf(episode) - 1;
  const turn = turns[at];
  const stepper = turns.length ? stepperView(episode) : episode.noTurns;
  const decision = [partingView(episode, at + 1), ...(turn ? [...planView(turns, at), ...decisionView(turn)] : [])];
  const lastView = () => (turns.length || lastPage.url) && pageView("Last page", lastPage);
  const page = turn ? pageView("Observation", { ...turn, text: pages[turn.page] }) : lastView();
  return [outcome, stepper, decision, page].map((children) => make("div", "", children));
}


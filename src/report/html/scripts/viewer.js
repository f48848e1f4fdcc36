// A task's trajectories, side by side.

const viewer = byId("viewer");
// The open task: its row, and once they are loaded its episodes and a column for each agent.
let shown = null;

function openTask(row) {
  const { task, site, tier } = row.dataset;
  const opened = (shown = { row, episodes: [], columns: new Map() });
  byId("viewer-task").textContent = `Task ${task} · ${site} · ${tier}`;
  byId("viewer-intent").textContent = intentOf(row);
  keepingFocus(() => byId("columns").replaceChildren(make("p", "quiet", "Loading…")));
  if (!viewer.open) viewer.showModal();
  viewer.scrollTo(0, 0);

  const path = `trajectories/${task}.js`;
  const script = Object.assign(make("script", ""), { src: path });
  script.onload = script.onerror = () => {
    const advice = `${path} is missing or damaged. Keep that folder beside this page, or run coact report again.`;
    if (shown === opened && !opened.episodes.length) byId("columns").replaceChildren(make("p", "problem", advice));
    script.remove();
  };
  document.head.append(script);
}

// Each task's script calls this.
function showTrajectories(task, episodes) {
  if (shown?.row.dataset.task !== task) return;
  shown.episodes = episodes;
  for (const { dataset, style } of agentHeads) {
    const element = Object.assign(make("section", "column card"), { ariaLabel: dataset.agent, style: style.cssText });
    shown.columns.set(dataset.agent, { element });
  }
  byId("columns").replaceChildren(...[...shown.columns.values()].map((column) => column.element));
  drawViewer();
}

// A button that is drawn anew hands the focus to its successor.
function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (focused.isConnected) return;
  const successor = [...viewer.querySelectorAll("button[aria-label]")].find((own) => own.ariaLabel === focused.ariaLabel);
  (successor ?? byId("all-on")).focus({ preventScroll: true });
}

function drawColumn(column, agent) {
  const trials = shown.episodes.filter((episode) => episode.agent === agent);
  const episode = episodeOf(agent);
  column.element.hidden = !chosenAgents().includes(agent);
  if (column.element.hidden || (column.episode === episode && column.turn === turnOf(episode))) return;
  Object.assign(column, { episode, turn: turnOf(episode) });
  column.element.replaceChildren(...columnView(episode, trials, intentOf(shown.row)));
  // The action's element may be far down the observation.
  const target = column.element.querySelector("mark");
  target?.parentNode.scrollTo(0, target.offsetTop - 100);
}

function drawViewer() {
  const row = rowOf(openTaskId());
  if (!row) {
    const left = shown?.row;
    shown = null;
    viewer.close();
    left?.querySelector("button").focus();
    left?.scrollIntoView({ block: "nearest" });
    return;
  }
  if (shown?.row !== row) openTask(row);
  keepingFocus(() => shown.columns.forEach(drawColumn));
  const asked = [...place.query].filter(([name]) => /^trial(\.|$)/.test(name)).map(([, trial]) => trial);
  const lacking = shown.episodes.length ? asked.filter((trial) => !shown.episodes.some((own) => String(own.trial) === trial)) : [];
  Object.assign(byId("no-trial"), { hidden: !lacking.length, textContent: `This task has no trial ${lacking[0]}, so its first is shown.` });
  // A button that is really disabled would lose the focus.
  const usable = { "all-back": canMove(-1), "all-on": canMove(1), "all-last": canMove(1), "task-back": neighbour(-1), "task-on": neighbour(1) };
  for (const [id, isUsable] of Object.entries(usable)) byId(id).ariaDisabled = isUsable ? null : "true";
}

const steppedEpisodes = () => chosenAgents().map((agent) => shown.columns.get(agent)?.episode).filter((episode) => episode?.turns.length);
const canMove = (by) => steppedEpisodes().some((episode) => turnOf(episode) !== (by < 0 ? 1 : endOf(episode)));

// An agent with fewer turns waits at its end until the others are back there.
function moveAll(by) {
  if (!canMove(by)) return;
  const beyond = (episode) => Math.max(0, by * (turnOf(episode) - positionOf("turn", episode.agent)));
  const shift = by * (1 + Math.min(...steppedEpisodes().map(beyond)));
  const isOwn = (agent) => place.query.has(`turn.${agent}`) || positionOf("turn", agent) !== positionOf("turn", "");
  const own = allAgents.filter(isOwn);
  const moved = own.map((agent) => [`turn.${agent}`, positionOf("turn", agent) + shift]);
  go({ turn: positionOf("turn", "") + shift, ...Object.fromEntries(moved) });
}

function showLastPages() {
  const own = Object.fromEntries(allAgents.map((agent) => [`turn.${agent}`, null]));
  go({ ...own, turn: Math.max(1, ...steppedEpisodes().map(endOf)) });
}

// The task before or after the open one, among those that the filters let through.
function neighbour(by) {
  const listed = rows.filter((row) => !row.hidden || row === shown.row);
  return listed[listed.indexOf(shown.row) + by];
}

const changeTask = (by) => neighbour(by) && go(withoutPositions(), { anchor: `task-${neighbour(by).dataset.task}` });
const keys = {
  arrowleft: (byId("all-back").onclick = () => moveAll(-1)),
  arrowright: (byId("all-on").onclick = () => moveAll(1)),
  l: (byId("all-last").onclick = showLastPages),
  p: (byId("task-back").onclick = () => changeTask(-1)),
  n: (byId("task-on").onclick = () => changeTask(1)),
};
addEventListener("keydown", (event) => {
  const act = shown && keys[event.key.toLowerCase()];
  if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
});
byId("close").onclick = () => viewer.close();
viewer.onclose = () => shown && !viewer.open && go(withoutPositions(), { anchor: "tasks", page: true });


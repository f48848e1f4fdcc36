// The grid of tasks, and its filters.

const rows = [...byId("grid").tBodies[0].rows];
const agentHeads = [...byId("grid").querySelectorAll("th[data-agent]")];
const allAgents = agentHeads.map((head) => head.dataset.agent);
const filters = [...document.querySelectorAll(".filters [name]:not([name=agent])")];

const rowOf = (id) => rows.find((row) => row.dataset.task === id);
const intentOf = (row) => row.querySelector(".prose").textContent;

function chosenAgents() {
  const named = allAgents.filter((agent) => place.query.getAll("agent").includes(agent));
  return named.length ? named : allAgents;
}

// Whether one agent solved it more often than another, however the undecided episodes turn out.
function differ(cells) {
  const count = (cell, status) => cell.querySelectorAll(`.${status}`).length;
  const mostSolved = Math.max(...cells.map((cell) => count(cell, "success")));
  return cells.some((cell) => cell.children.length - count(cell, "failure") < mostSolved);
}

// Sets the controls from the address. Returns what it names that the run does not have.
function setControls(agents) {
  const unknown = place.query.getAll("agent").filter((name) => !allAgents.includes(name)).map((name) => `agent ${name}`);
  for (const control of filters) {
    const value = place.query.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
    if (control.selectedIndex === -1) {
      unknown.push(`${control.name === "of" ? "agent" : control.name} ${value}`);
      control.value = "";
    }
    if (control.name === "of") control.disabled = !place.query.get("status") && !place.query.get("cause");
  }
  for (const box of document.getElementsByName("agent")) box.checked = agents.includes(box.value);
  return unknown;
}

function filterRows(agents) {
  const wanted = Object.fromEntries(filters.map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value]));
  const words = spaced(wanted.search).toLowerCase().split(/\s+/);
  for (const cell of byId("grid").querySelectorAll("[data-agent]")) cell.toggleAttribute("hidden", !agents.includes(cell.dataset.agent));
  let episodes = 0;
  for (const row of rows) {
    const { task, site, tier } = row.dataset;
    const cells = [...row.querySelectorAll("[data-agent]")];
    const visible = cells.filter((cell) => !cell.hidden);
    const causes = visible.flatMap((cell) => [...cell.children].map((mark) => mark.dataset.word));
    const searched = spaced([task, site, intentOf(row), ...causes].join(" ")).toLowerCase();
    const asked = wanted.of ? cells.filter((cell) => cell.dataset.agent === wanted.of) : visible;
    const ofCause = asked.flatMap((cell) => [...cell.children]).filter((mark) => mark.dataset.cause === wanted.cause).length;
    const isDiffering = row.toggleAttribute("data-differ", differ(visible));
    const passes =
      words.every((word) => searched.includes(word)) &&
      (!wanted.site || site === wanted.site) &&
      (!wanted.tier || tier === wanted.tier) &&
      (!wanted.status || asked.some((cell) => cell.querySelector(`.${wanted.status}`))) &&
      (!wanted.cause || ofCause > 0) &&
      (!wanted.differ || isDiffering);
    row.toggleAttribute("hidden", !passes);
    if (passes) episodes += ofCause;
  }
  for (const meaning of document.querySelectorAll("[data-meaning]")) meaning.hidden = meaning.dataset.meaning !== wanted.cause;
  const counted = wanted.cause ? `, ${episodes} ${episodes === 1 ? "episode" : "episodes"}` : "";
  byId("count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} tasks${counted}`;
}

function drawGrid() {
  const [agents, id] = [chosenAgents(), openTaskId()];
  const unknown = setControls(agents);
  if (id !== undefined && !rowOf(id)) unknown.unshift(`task ${id}`);
  byId("unknown").hidden = !unknown.length;
  byId("unknown").textContent = `This run has no ${unknown.join(" and no ")}.`;
  filterRows(agents);
}

function onFilter({ target: { name, type, checked, value } }) {
  const anchor = byId("viewer").open ? place.anchor : "tasks";
  if (name !== "agent") return go({ [name]: type === "checkbox" ? (checked ? "yes" : null) : value }, { anchor });
  // With the last box cleared, all are ticked again.
  const agents = allAgents.filter((agent) => (agent === value ? checked : chosenAgents().includes(agent)));
  go({ agent: agents.length < allAgents.length ? agents : null }, { anchor });
}

for (const controls of document.querySelectorAll(".filters, .options")) controls.oninput = controls.onchange = onFilter;

byId("grid").tBodies[0].onclick = ({ target }) => {
  const [row, isSelecting] = [target.closest("tr"), getSelection().type === "Range" && !target.matches("button")];
  if (!row || isSelecting) return;
  const trial = target.parentNode.children.length > 1 ? target.dataset.trial : null;
  go({ ...withoutPositions(), trial }, { anchor: `task-${row.dataset.task}`, page: true });
};


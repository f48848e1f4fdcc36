// The grid's filters.
"use strict";

const byId = (id) => document.getElementById(id);
const rows = [...byId("grid").tBodies[0].rows];
const intentOf = (row) => row.querySelector(".prose").textContent;

function filter() {
  const [text, site, tier, status, agent] = ["text", "site", "tier", "status", "agent"].map((id) => byId(id).value);
  const words = text.toLowerCase().split(/\s+/);
  const hasStatus = ({ dataset }) => dataset.status === status && (!agent || dataset.agent === agent);
  for (const row of rows) {
    const searched = `${row.dataset.task} ${intentOf(row)}`.toLowerCase();
    row.hidden = !(
      words.every((word) => searched.includes(word)) &&
      (!site || row.dataset.site === site) &&
      (!tier || row.dataset.tier === tier) &&
      (!status || [...row.querySelectorAll(".mark")].some(hasStatus)) &&
      (!byId("differ").checked || "differ" in row.dataset)
    );
  }
  byId("agent").disabled = !status;
  byId("count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} tasks`;
}

for (const event of ["input", "change"]) document.querySelector(".filters").addEventListener(event, filter);
// By then a browser has put back the filters of an earlier visit.
addEventListener("pageshow", filter);


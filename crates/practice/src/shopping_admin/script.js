for (const form of document.querySelectorAll("form[data-fetches]")) {
  const report = document.getElementById("report");
  const load = async () => {
    report.textContent = "Loading…";
    try {
      const response = await fetch(form.dataset.fetches + location.search, { redirect: "error" });
      // The server has escaped the text in this fragment.
      report.innerHTML = await response.text();
    } catch {
      report.textContent = "The report could not be loaded. Reload the page and try again.";
    }
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    history.replaceState(null, "", `?${new URLSearchParams(new FormData(form))}`);
    load();
  });
  load();
}

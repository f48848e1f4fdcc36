// Input that is lost when a tab leaves its page is named on the tab's next page.
{
  const LONGEST_QUOTE = 80;
  // Searches and filters save nothing, and a password is never repeated.
  const fields = [...document.querySelectorAll("form[method=post] :is(input, select, textarea)")].filter(
    (field) => field.type !== "hidden" && !field.closest(".login"),
  );
  const valueOf = (field) => {
    if (["checkbox", "radio"].includes(field.type)) return field.checked ? "on" : "off";
    return field.selectedOptions?.[0]?.text ?? field.value;
  };
  const describe = (field) => {
    const label = field.closest("label");
    const name = field.dataset.label ?? field.ariaLabel ?? (label.querySelector("span") ?? label).textContent;
    const letters = [...valueOf(field).trim()];
    return `${name} “${letters.slice(0, LONGEST_QUOTE).join("")}${letters.length > LONGEST_QUOTE ? "…" : ""}”`;
  };
  const saved = new Map(fields.map((field) => [field, valueOf(field)]));

  const lost = [];
  for (const { input, wasSent } of JSON.parse(sessionStorage.unsaved ?? "[]")) {
    if (wasSent && document.querySelector(".notice")) continue;
    // A refused form comes back with its input, which is still to be saved.
    const draft = wasSent && fields.find((field) => describe(field) === input);
    if (draft) saved.delete(draft);
    else lost.push(input);
  }
  sessionStorage.removeItem("unsaved");
  if (lost.length) {
    const note = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
    note.textContent = `Not saved: ${lost.join("; ")}.`;
    (document.getElementById("messages") ?? document.querySelector("main")).append(note);
  }

  addEventListener("pagehide", () => {
    const isEdited = (field) => valueOf(field) !== saved.get(field) && (field.type !== "radio" || field.checked);
    // A dialog that was closed was cancelled.
    const edited = fields.filter((field) => isEdited(field) && !field.closest("dialog:not([open])"));
    const wasSent = (field) => field.form === sentForm || field === commentSentWith(sentForm);
    sessionStorage.unsaved = JSON.stringify(edited.map((field) => ({ input: describe(field), wasSent: wasSent(field) })));
  });
}


// Listeners sit on the document, because some controls arrive after the page has loaded.

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = form.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  // Or going back would put the values that were sent over those of the page.
  form.autocomplete = "off";
});

// A form that changes a status also sends the comment typed elsewhere on the page.
document.addEventListener("formdata", ({ target, formData }) => {
  if (!target.matches("[data-sends-comment]")) return;
  const comment = document.querySelector("textarea[name=comment]");
  formData.set(comment.name, comment.value);
  comment.form.autocomplete = "off";
});

// A number field would drop the comma of "19,95" and keep 1995. As a point it is read rightly, or refused.
document.addEventListener("beforeinput", (event) => {
  if (event.target.type !== "number" || !event.data?.includes(",")) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replaceAll(",", "."));
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.opens) document.getElementById(target.dataset.opens).showModal();
});

// A dialog whose form was refused comes back open.
document.querySelector("dialog:has(.problem)")?.showModal();

// A refusal answers a POST. This makes going back to it fetch the page, without sending the form again.
if (document.querySelector(".problem[role=alert]")) history.replaceState(null, "");


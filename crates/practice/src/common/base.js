// Listeners sit on the document, because some controls arrive after the page has loaded.

// Or going back would put old choices over those of the page.
for (const form of document.forms) form.autocomplete = "off";
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// The form whose change is on its way. A page makes one, however often Enter is pressed before the answer comes.
let sentForm;

document.addEventListener("submit", (event) => {
  const form = event.target;
  const question = form.closest("[data-confirm]")?.dataset.confirm;
  if (sentForm || (question && !confirm(question))) return event.preventDefault();
  if ((event.submitter?.formMethod || form.method) === "post") sentForm = form;
});

// A form that changes a status also sends the comment typed elsewhere on the page.
const commentSentWith = (form) => form?.matches("[data-sends-comment]") && document.querySelector("[name=comment]");

document.addEventListener("formdata", ({ target, formData }) => {
  const comment = commentSentWith(target);
  if (comment) formData.set(comment.name, comment.value);
});

// A number field drops what it cannot read, and would keep 1995 of "19,95" and 5 of "5k".
// So a comma is typed as a point, and anything else makes it a text field, which the server reads or refuses.
document.addEventListener("beforeinput", (event) => {
  const field = event.target;
  if (field.type !== "number" || !event.data || /^\d+$/.test(event.data)) return;
  event.preventDefault();
  const data = event.data.replaceAll(",", ".");
  const typed = field.value + data;
  if (/^\d*\.?\d*$/.test(typed)) return document.execCommand("insertText", false, data);
  field.type = "text";
  field.value = typed;
  field.setSelectionRange(typed.length, typed.length);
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


// The forms in which a field has been changed, without hidden fields and passwords. The one with the most new text is last.
(() => {
  const added = (field) => (field.matches("textarea, input") && field.value !== field.defaultValue ? field.value.length : 0);
  const forms = [...document.forms].map((form) => {
    const fields = [...form.querySelectorAll("[name]")];
    const isPrivate = (name) => fields.some((field) => field.name === name && ["hidden", "password"].includes(field.type));
    const shown = [...new FormData(form)].filter(([name, value]) => typeof value === "string" && !isPrivate(name));
    const size = fields.filter((field) => !isPrivate(field.name)).reduce((sum, field) => sum + added(field), 0);
    return { size, fields: [["form_id", form.getAttribute("id") ?? ""], ...shown] };
  });
  return forms.filter((form) => form.size > 0).sort((a, b) => a.size - b.size).map((form) => form.fields);
})()

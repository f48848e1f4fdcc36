// Whether a field is for a password, also while its page reveals the text or masks it with a style.
// `new-password` is no sign, as pages put it on any field to keep the browser from filling it.
(field) =>
  field.matches?.("input, textarea") &&
  (field.type === "password" || field.autocomplete.includes("current-password") || getComputedStyle(field).webkitTextSecurity !== "none")

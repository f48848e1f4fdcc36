// Called on the element that an agent types into. Sets the controls that take no keystrokes, and
// returns "set", "keys" for any other element, or a complaint for the agent.
function (text) {
  if (this.disabled || this.readOnly) return "The field cannot be changed.";
  if (this.localName === "select") {
    const wanted = text.trim().toLowerCase();
    const option = [...this.options].find((o) => !o.disabled && o.label.trim().toLowerCase() === wanted);
    if (!option) return `The list has no such option.${optionsLike(this, text)}`;
    this.focus();
    option.selected = true;
    announce(this);
    return "set";
  }
  const formats = { date: "2024-01-31", month: "2024-01", week: "2024-W05", time: "14:30", "datetime-local": "2024-01-31T14:30", color: "#3366cc", range: "5" };
  if (this.localName !== "input" || !(this.type in formats)) return "keys";
  const american = /^(\d\d?)\/(\d\d?)\/(\d{4})$/.exec(text.trim());
  const value = american ? `${american[3]}-${american[1].padStart(2, "0")}-${american[2].padStart(2, "0")}` : text.trim();
  const probe = this.cloneNode();
  probe.value = value;
  if (value && !probe.value) return `The field takes a value like ${formats[this.type]}.`;
  this.focus();
  // Frameworks replace the setter on the element, and then take the event for no change.
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(this), "value").set.call(this, value);
  announce(this);
  return "set";
}

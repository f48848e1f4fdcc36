// Called on a list: chooses the options with these labels or values, and no others. Returns a complaint, if it has one.
function (names) {
  const element = elementOf(this);
  const list = element.closest("select") ?? element.closest("label")?.control;
  if (list?.localName !== "select") return "The element is not a list of that kind. Click it, and then the option.";
  if (list.matches(":disabled")) return "The field cannot be changed.";
  if (names.length > 1 && !list.multiple) return "The list takes only one option.";
  const open = [...list.options].filter((option) => !option.matches(":disabled"));
  const plain = (text) => text.replace(/\s+/g, " ").trim().toLowerCase();
  const chosen = names.map(
    (name) => open.find((it) => it.label === name) ?? open.find((it) => plain(it.label) === plain(name)) ?? open.find((it) => it.value === name),
  );
  const missing = names[chosen.indexOf(undefined)];
  if (missing !== undefined) return `The list has no option '${missing}'.${optionsLike(list, missing)}`;
  list.focus();
  list.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announce(list);
}

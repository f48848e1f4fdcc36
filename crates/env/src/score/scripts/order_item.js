// On the shop's page of an order: the names of its items, or the quantity or an option of the one with one of these SKUs.
(wanted, skus, option) => {
  const items = [...document.querySelectorAll("#my-orders-table tbody")];
  const cell = (item, column) => [...(item?.querySelectorAll(`td.${column}`) ?? [])].at(-1);
  if (wanted === "names") return items.map((item) => cell(item, "name")?.outerText ?? "").join(" |OR| ");
  const item = items.find((item) => skus.split(" |OR| ").includes(cell(item, "sku")?.outerText.trim()));
  if (wanted === "quantity") return cell(item, "qty")?.outerText.match(/\d+/)?.[0] ?? "";
  const label = [...(cell(item, "name")?.querySelectorAll("dt") ?? [])].find((label) => label.outerText === option);
  return label?.nextElementSibling.outerText ?? "";
}

// On the shop's page of a product: its price, its number of reviews, or the details under any of these labels.
(wanted, labels) => {
  const text = (selector) => document.querySelector(selector)?.outerText ?? "";
  if (wanted === "price") return text(".product-info-main > .product-info-price > .price-final_price > span > span").slice(1);
  if (wanted === "reviews") return text("#tab-label-reviews-title").split(" ")[1] ?? "";
  const rows = [...document.querySelectorAll("#productDetails_detailBullets_sections1 > tbody > *")];
  const words = labels.toLowerCase().split(" |or| ");
  const named = rows.filter((row) => words.some((word) => row.children[0].outerText.toLowerCase().includes(word)));
  return named.map((row) => row.children[1].outerText).join(", ");
}

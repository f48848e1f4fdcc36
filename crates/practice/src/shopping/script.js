for (const button of document.querySelectorAll("[data-load]")) {
  button.addEventListener("click", async () => {
    const reviews = document.getElementById("reviews");
    const response = await fetch(button.dataset.load).catch(() => null);
    if (!response?.ok) {
      reviews.textContent = "The reviews could not be loaded. Try again.";
      return;
    }
    // The server has escaped this fragment.
    reviews.innerHTML = await response.text();
    button.hidden = true;
  });
}

for (const form of document.querySelectorAll("form[data-charges]")) {
  const address = () => `${form.dataset.charges}?${new URLSearchParams(new FormData(form))}`;
  const update = async () => {
    const asked = address();
    const response = await fetch(asked, { redirect: "error" }).catch(() => null);
    const charges = response?.ok ? await response.text() : "The total could not be loaded. Reload the page.";
    // Replies can arrive out of order. The server has escaped this fragment.
    if (asked === address()) document.getElementById("charges").innerHTML = charges;
  };
  form.addEventListener("input", update);
}

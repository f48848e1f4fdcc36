function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setUpInvitation(dialog) {
  const input = dialog.querySelector("input[name=username]");
  const suggestions = dialog.querySelector("#suggestions");
  const suggestion = ({ name, username }) => {
    const onclick = () => {
      input.value = username;
      suggestions.replaceChildren();
    };
    return element("button", { type: "button", onclick }, `${name} @${username}`);
  };
  input.addEventListener("input", async () => {
    const typed = input.value;
    const users = await (await fetch(`/autocomplete/users?${new URLSearchParams({ q: typed })}`)).json();
    // Replies can arrive out of order.
    if (input.value === typed) suggestions.replaceChildren(...users.map(suggestion));
  });
}

async function loadContributors(list) {
  const contributors = await (await fetch(list.dataset.source)).json();
  const entry = ({ name, url, commits, percent }) =>
    element(
      "div",
      { className: "entry" },
      element("div", { className: "grow" }, element("a", { href: url }, name), element("div", {}, commits)),
      element("div", { className: "bar", ariaHidden: "true", style: `width: ${percent * 0.7}%` }),
    );
  list.replaceChildren(...(contributors.length ? contributors.map(entry) : ["Nobody has committed yet."]));
}

document.querySelectorAll("#invitation").forEach(setUpInvitation);
document.querySelectorAll("#contributors").forEach(loadContributors);

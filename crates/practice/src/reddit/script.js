// Listeners sit on the document, because comments arrive after the page has loaded.

async function request(url, options) {
  const response = await fetch(url, options);
  if (response.ok && !response.redirected) return response;
  // The sign-in page says that a vote was not counted. Otherwise a reload shows what has ended or gone.
  if (response.redirected && options?.method === 'POST') location.assign(response.url);
  else location.reload();
  return null;
}

async function vote(arrow) {
  const box = arrow.closest('.votes');
  // What the page shows decides, as another tab may have voted since. A pressed arrow takes the vote back.
  const body = new URLSearchParams({ vote: arrow.ariaPressed === 'true' ? '' : arrow.value });
  const response = await request(box.dataset.action, { method: 'POST', body });
  if (!response) return;
  const result = await response.json();
  box.querySelector('span').textContent = result.points;
  for (const button of box.querySelectorAll('button')) {
    button.setAttribute('aria-pressed', button.value === result.vote);
  }
}

async function loadMore(button) {
  button.disabled = true;
  try {
    const response = await request(button.dataset.loads);
    // The server has escaped this fragment like any page.
    if (response) button.outerHTML = await response.text();
  } finally {
    button.disabled = false;
  }
}

document.addEventListener('click', ({ target }) => {
  if (target.matches('.votes button')) vote(target);
  if (target.dataset.loads) loadMore(target);
});

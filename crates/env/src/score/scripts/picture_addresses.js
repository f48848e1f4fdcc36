// Of the pictures that a selector matches, or that lie in what it matches, each once.
(selector) => {
  const pictures = [...document.querySelectorAll(`img:is(${selector}), :is(${selector}) img`)];
  return [...new Set(pictures.map((picture) => picture.src))];
}

// Called on a code editor. Gives its name and its text, of which the page holds only the lines in view, in pieces.
function () {
  const input = this.querySelector(EDITOR_INPUTS);
  if (!input || !this.checkVisibility({ visibilityProperty: true })) return null;
  // Monaco in a bundle keeps its text to itself, so its lines are read as they are drawn.
  const drawn = () => {
    const top = (line) => parseFloat(line.style.top);
    const lines = [...this.querySelectorAll(".view-lines > .view-line, .cm-line")].sort((one, other) => top(one) - top(other));
    const numbers = [...this.querySelectorAll(".margin-view-overlays .line-numbers")];
    const wrapped = new Set(numbers.filter((number) => !number.textContent).map((number) => top(number.parentElement)));
    const text = lines.map((line) => {
      const words = line.textContent.replaceAll("\xa0", " ");
      return wrapped.has(top(line)) ? words.trimStart() : `\n${words}`;
    });
    const slider = this.querySelector(".editor-scrollable > .scrollbar.vertical > .slider");
    const hasMoreBelow = slider && slider.offsetTop + slider.offsetHeight < slider.parentElement.offsetHeight - 1;
    const isLastDrawn = !hasMoreBelow || top(lines.at(-1)) + lines.at(-1).offsetHeight < this.offsetHeight;
    return `${top(lines[0]) >= lines[0].offsetHeight ? "…\n" : ""}${text.join("").replace(/^\n/, "")}${isLastDrawn ? "" : "\n…"}`;
  };
  const monaco = window.monaco?.editor?.getEditors?.().find((editor) => editor.getDomNode() === this);
  const sixth = (input.cmTile?.root ?? input.cmView?.rootView)?.view;
  const text = (monaco ?? this.CodeMirror ?? this.env?.editor)?.getValue() ?? sixth?.state.doc.toString() ?? drawn();
  // Ace's label tells where the caret is.
  return { name: this.matches(".ace_editor") ? "" : brief(input.ariaLabel, 100), text };
}

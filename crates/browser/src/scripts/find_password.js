// From a node, follows the focus down. Returns the password field that it comes to, or an element that may hide one, as
// a frame of another origin and the host of a closed shadow tree do.
(node, isPassword) => {
  let field = node.nodeType === Node.ELEMENT_NODE ? node : node.activeElement;
  while (field?.shadowRoot?.activeElement ?? field?.contentDocument?.activeElement) {
    field = (field.shadowRoot ?? field.contentDocument).activeElement;
  }
  return field && (isPassword(field) || !field.matches("input, textarea")) ? field : null;
}

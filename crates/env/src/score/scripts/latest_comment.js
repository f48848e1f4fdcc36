// On the forum's page of a post: the text of this user's latest comment, or the author of what it answers.
(wanted, user) => {
  const author = (node) => node.querySelector(".fg-inherit")?.outerText;
  const time = (comment) => new Date(comment.querySelector(".comment__main time")?.dateTime ?? 0);
  const own = [...document.querySelectorAll("#main .comment")].filter((comment) => author(comment) === user);
  const above = (comment) => comment.parentElement.closest(".comment, #main");
  // A reply below the user's own comment is not one to another person.
  const counted = own.filter((comment) => wanted === "text" || !own.some((other) => other !== comment && other.contains(comment)));
  const latest = counted.sort((a, b) => time(b) - time(a))[0];
  if (!latest) return "";
  return wanted === "text" ? latest.querySelector(".comment__content").outerText : author(above(latest));
}

// Opens a practice game, and plays it unless the address names a moment.
openMatch($("match").textContent).then(() => {
  const hasMoment = [...address().keys()].some((key) => key !== "seat");
  if (!hasMoment && !matchMedia("(prefers-reduced-motion)").matches) $("play").click();
});

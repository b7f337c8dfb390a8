// Plays a game by itself, faster if it is long, and keeps how it ended for its last step.
openMatch($("match").textContent).then(() => {
  const speeds = [...$("speed").options].map(({ value }) => Number(value));
  const seconds = ($("scrubber").max * STEP_MILLISECONDS) / 1000;
  $("speed").value = speeds.find((speed) => speed >= 1 && seconds / speed <= 60) ?? speeds.at(-1);
  const follow = () => document.body.classList.toggle("ended", $("scrubber").value === $("scrubber").max);
  new MutationObserver(follow).observe($("scrubber"), { attributes: true });
  follow();
  if ($("scrubber").value !== $("scrubber").max) $("play").click();
});

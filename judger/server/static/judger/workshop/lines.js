// Compares and joins texts, line by line.

/** Finds the one stretch in which two texts differ: lines `from` to `to` of the first became `lines`. */
export function changeBetween(before, after) {
  const [old, now] = [before.split("\n"), after.split("\n")];
  const most = Math.min(old.length, now.length);
  let [from, same] = [0, 0];
  while (from < most && old[from] === now[from]) from++;
  while (from + same < most && old.at(-1 - same) === now.at(-1 - same)) same++;
  return { from, to: old.length - same, lines: now.slice(from, now.length - same) };
}

/** Joins two people's changes to `base`. Returns null unless an untouched line lies between them. */
export function merged(base, mine, theirs) {
  if (mine === base || mine === theirs) return theirs;
  if (theirs === base) return mine;
  const [upper, lower] = [mine, theirs].map((text) => changeBetween(base, text)).sort((a, b) => a.from - b.from);
  if (upper.to >= lower.from) return null;
  const old = base.split("\n");
  const between = old.slice(upper.to, lower.from);
  return [old.slice(0, upper.from), upper.lines, between, lower.lines, old.slice(lower.to)].flat().join("\n");
}

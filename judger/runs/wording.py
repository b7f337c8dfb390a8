"""Words for a run's results that the terminal and the site share. All are safe to print."""

from judger.stats.comparison import Comparison
from judger.stats.knockout import Decider
from judger.stats.pairs import ELO_LIMIT, MIN_SAMPLES
from judger.text import one_line
from judger_logic.referee import Verdict

_FAILURES: dict[str, str] = {
    Verdict.RE: "crashed",
    Verdict.TLE: "timed out",
    Verdict.MLE: "ran out of memory",
    Verdict.OLE: "sent a bad frame",
    Verdict.IA: "lost by an illegal action",
}


def short(name: str) -> str:
    """Shorten a long name in its middle, since names tend to differ at their ends."""
    return one_line(name if len(name) <= 40 else f"{name[:19]}…{name[-20:]}")


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def failure_words(verdict: str) -> str:
    """Put a verdict into words that follow the bot's name."""
    return _FAILURES.get(verdict, "failed")


def interval_words(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "none"
    if (low, high) == (-ELO_LIMIT, ELO_LIMIT):
        return "unbounded"
    if high == ELO_LIMIT:
        return f"{round(low):+} or more"
    return f"{round(high):+} or less" if low == -ELO_LIMIT else f"{round(low):+} to {round(high):+}"


def rank_words(best: int | None, worst: int | None) -> str:
    return "" if best is None else str(best) if best == worst else f"{best} to {worst}"


def round_name(duels: int) -> str:
    """Name the knockout round that has so many duels, counting byes."""
    return {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}.get(duels, f"Round of {2 * duels}")


def why_won(decided_by: Decider | None) -> str:
    """Say why a duel has its winner, in words to follow its score. They are empty if the score says it."""
    return {"tie-break": "after a tie-break", "seeding": "as the better seed"}.get(decided_by or "", "")


def why_no_interval(distinct: int, games: int, seats: int = 2) -> str:
    """Give the reason, in words that follow "No interval: "."""
    samples = {1: "games", 2: "pairs of games"}.get(seats, "sets of games")
    reason = f"an interval needs {MIN_SAMPLES} distinct {samples}, and "
    if distinct < games // seats and games >= seats * MIN_SAMPLES:
        return reason + f"these {games} games hold only {distinct}, since the bots repeat their moves"
    return reason + {0: "there is none", 1: "there is only 1"}.get(distinct, f"there are only {distinct}")


def lead_words(found: Comparison, lead: float) -> str:
    return f"{float(f'{lead:.3g}'):g} {found.pairs.unit}"


def answer(found: Comparison, new: str, old: str) -> str:
    """Put a comparison's verdict into a sentence, without its full stop."""
    new, old, (no_gain, gain) = short(new), short(old), found.tested_leads
    claim = f"better than {old}" + f" by over {lead_words(found, no_gain)}" * (no_gain > 0)
    if no_gain < 0:
        claim = f"better than {old}, or less than {lead_words(found, -no_gain)} worse"
    if found.verdict == "better":
        return f"{new} is {claim}"
    if found.verdict == "not better":
        may_gain = bool(found.interval and min(gain, found.interval[1]) > 0)
        return f"{new} is not better than {old}" + f" by as much as {lead_words(found, gain)}" * may_gain
    return f"Can't tell yet whether {new} is {claim}"

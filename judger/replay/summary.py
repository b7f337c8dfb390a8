"""A match's result in words."""

from collections.abc import Mapping
from typing import Any

from judger.text import one_line, printable
from judger_logic.referee import winners_of

_MOST_NAMES = 4  # of winners in a headline


def headline(result: Mapping[str, Any]) -> str:
    """Say in one line who won, by what scores and why."""
    players = result["players"]
    if len(players) == 1:
        name, score = one_line(players[0]["name"], 60), players[0]["score"]
        return one_line(f"{name} scores {score:.12g}: {result['reason']}.", 400)
    by_place = sorted(players, key=lambda player: player["place"] or len(players) + 1)
    best_first = [player["score"] for player in by_place]
    scores = " to ".join(f"{score:.12g}" for score in best_first)
    winners = [
        f"{one_line(players[seat]['name'], 60)} (seat {seat})"
        for seat in winners_of([player["place"] for player in players])
    ]
    if len(winners) > _MOST_NAMES:
        winners[_MOST_NAMES - 1 :] = [f"{len(winners) - _MOST_NAMES + 1} others"]
    if len(winners) > 1:
        outcome = f"{', '.join(winners[:-1])} and {winners[-1]} win"
    else:
        outcome = f"{winners[0]} wins" if winners else "No winner"
    return one_line(f"{outcome}, {scores}: {result['reason']}.", 400)


def summary_lines(result: Mapping[str, Any]) -> list[str]:
    """Give the headline, and how each seat fared. The lines are safe to print."""
    lines = [headline(result)]
    names = [one_line(player["name"], 40) for player in result["players"]]
    for seat, (name, player) in enumerate(zip(names, result["players"], strict=True)):
        memory = f", {player['memory_mb']:.0f} MB" if player["memory_mb"] else ""
        lines.append(
            f"  {seat}  {name:<{max(map(len, names))}}  {one_line(player['verdict']):<3}  "
            f"{player['time']:.2f} s in all, {player['longest_clock']:.2f} s at most{memory}"
        )
        notes = printable(player["detail"]).splitlines()
        if player["logic_verdict"] not in (None, player["verdict"]):
            notes.append(one_line(f"the game's own verdict: {player['logic_verdict']}"))
        if refusals := player["refusals"]:
            notes.append(
                one_line("refused: " + ", ".join(f"{code} ({n})" for code, n in refusals.items()), 400)
            )
        notes += [one_line(f"it never read its parameter {unread}") for unread in player["unread_params"]]
        lines += [f"       {note}" for note in notes]
    return lines

"""The game in a terminal and in words. A frame is the whole garden, or one seat's view of it."""

from .rules import DARK, GRASS, HEDGE

SEATS = ["bright_blue", "bright_red", "bright_green", "bright_magenta"]
LOOKS = {DARK: ("   ", ""), GRASS: (" · ", "dim"), HEDGE: ("▓▓▓", "green")}


def draw(frame):
    """Lines, each a list of (text, style)."""
    lines = [[LOOKS.get(letter, (f" {letter} ", "yellow")) for letter in row] for row in frame["rows"]]
    for seat, cell in enumerate(frame["players"]):
        if cell:
            lines[cell[1]][cell[0]] = (f"[{seat}]", f"bold {SEATS[seat]}")
    scores = [
        (f"[{seat}] {'out' if score < 0 else score}  ", SEATS[seat])
        for seat, score in enumerate(frame["scores"])
    ]
    return [*lines, [], scores]


def describe(before, seat, message, after):
    """Say what an accepted message did."""
    move = message.strip()
    return "waits" if move == "wait" else f"goes {move}"

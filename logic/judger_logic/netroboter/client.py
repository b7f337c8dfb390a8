"""The player's end of a hosted game of netRoboter (`games.OpenClient`)."""

from collections import deque

from judger_logic.games import Span
from judger_logic.netroboter import wire
from judger_logic.netroboter.rules import DIRECTION_NAMES
from judger_logic.netroboter.table import NEW_ROUND, Table
from judger_logic.netroboter.timing import FOR_PEOPLE
from judger_logic.netroboter.view import STYLES, draw_board, draw_target

_ROBOT_KEYS = {"r": "r", "g": "v", "b": "b", "y": "j"}
_BID_HELP = "Type a number and Enter to bid   p pass   t talk   n rename"
_TURN_HELP = "r g b y pick a robot   arrows slide it   z start over   p give up   t talk"
_PROMPTS = {"CS_PRO": "Bid", "CS_CHAT": "Say", "CS_NICK": "New name"}
_LISTED = 11


class Console:
    def __init__(self, nick: str) -> None:
        self._table = Table()
        self._nick = nick
        self._attempts = 0  # at a first name
        self._selected: str | None = None
        self._deadline: float | None = None
        self._verb: str | None = None  # of the message being typed
        self._typed = ""
        self._excuse = ""  # what an SC_ERR would mean now
        self._news: deque[Span] = deque([("", "")] * 3, maxlen=3)

    def hear(self, line: str, now: float) -> list[str]:
        table = self._table
        had_bids, before = bool(table.bids), table.scores
        match table.hear(line):
            case [word] if word == NEW_ROUND:
                self._deadline = None
                if table.round == 1:
                    return [table.ask_name(self._nick)]
            case ["SC_ERR"] if table.name is None or not self._excuse:
                # Someone has our name, or asked for it just before us.
                table.name, self._attempts = None, self._attempts + 1
                return [table.ask_name(f"{self._nick[:24]} {self._attempts + 1}")]
            case ["SC_ERR"]:
                self._news.append((self._excuse, "red"))
            case ["SC_PRO", *bids] if not had_bids:
                self._deadline = now + FOR_PEOPLE.bidding - max(map(float, bids[2::3]), default=0)
            case ["SC_JOU", _]:
                self._deadline, self._selected = now + FOR_PEOPLE.turn, None
                if table.is_our_turn and self._verb == "CS_PRO":
                    self._verb = None
            case ["SC_SCO", *_]:
                scorers = [name for name, points in table.scores.items() if points > before.get(name, 0)]
                self._news += [(f"{name} now has {table.scores[name]}.", "green") for name in scorers]
            case ["SC_CHAT", name, phrase]:
                self._news.append((f"{name}: {phrase}", ""))
            case ["SC_NICK", old, new]:
                self._news.append((f"{old} is now {new}.", "dim"))
        return []

    def press(self, key: str) -> list[str]:
        if self._verb:
            return self._edit(self._verb, key)
        if key in ("t", "n"):
            self._verb, self._typed = "CS_CHAT" if key == "t" else "CS_NICK", ""
        elif self._table.is_our_turn:
            return self._play(key)
        elif key.isdecimal():
            self._verb, self._typed = "CS_PRO", key
        elif key == "p":
            self._news.append(("You pass.", "dim"))
            return self._send("CS_ABD", "You cannot pass now.")
        return []

    def _play(self, key: str) -> list[str]:
        if key in _ROBOT_KEYS:
            self._selected = _ROBOT_KEYS[key]
            return self._send(f"CS_SEL {self._selected}", "Your turn is over.")
        if key in DIRECTION_NAMES:
            excuse = "That robot is blocked." if self._selected else "Pick a robot first: r, g, b or y."
            return self._send(f"CS_DIR {DIRECTION_NAMES.index(key)}", excuse)
        if key in ("z", "p"):
            return self._send("CS_RAZ" if key == "z" else "CS_ABD", "You cannot do that now.")
        return []

    def _edit(self, verb: str, key: str) -> list[str]:
        if key == "backspace":
            self._typed = self._typed[:-1]
        elif len(key) == 1 and (key.isdecimal() or verb != "CS_PRO"):
            self._typed = (self._typed + key)[: wire.MAX_PHRASE]
        elif key in ("enter", "escape"):
            self._verb = None
        if key != "enter" or not self._typed:
            return []
        if verb == "CS_NICK":
            return self._send(self._table.ask_name(self._typed), "That name is not free.")
        if verb == "CS_CHAT":
            return self._send(f"CS_CHAT {wire.quote(self._typed, wire.MAX_PHRASE)}", "Talk less this round.")
        return self._send(f"CS_PRO {self._typed}", "Bids come before the turns, and may only go down.")

    def _send(self, line: str, excuse: str) -> list[str]:
        self._excuse = excuse
        return [line]

    def draw(self, now: float) -> list[list[Span]]:
        table = self._table
        if not table.round:
            return [[("Waiting for the board.", "")]]
        panel = [*draw_target(table.position), [], *self._status(now), [], *self._players()]
        prompt = (_TURN_HELP if table.is_our_turn else _BID_HELP, "dim")
        if self._verb:
            prompt = (f"{_PROMPTS[self._verb]}: {self._typed[-40:]}_   (Enter sends, Esc cancels)", "bold")
        news = [[(text[:80], style)] for text, style in self._news]
        return [*draw_board(table.position, self._selected, panel), *news, [prompt]]

    def draw_ending(self) -> list[list[Span]]:
        return draw_board(self._table.position, None, self._players())

    def _status(self, now: float) -> list[list[Span]]:
        table = self._table
        clock = "" if self._deadline is None else f", {max(0.0, self._deadline - now):.0f} s left"
        if table.player is None:
            return [[(f"Bidding{clock}", "bold")], []]
        who = "YOUR TURN" if table.is_our_turn else f"{table.player[:19]} plays"
        used = f"{table.position.moves}/{table.bids.get(table.player, '?')} moves{clock}"
        return [[(who, f"bold {STYLES.get(self._selected or '', '')}")], [(used, "")]]

    def _players(self) -> list[list[Span]]:
        table = self._table
        ranked = sorted(table.scores, key=lambda name: -table.scores[name])
        lines: list[list[Span]] = [[(f"{'':15} bid  pts", "dim")]]
        for name in list(dict.fromkeys([table.name or "you", *table.bids, *ranked]))[: _LISTED - 1]:
            row = f"{name[:15]:15} {table.bids.get(name, ''):>3} {table.scores.get(name, 0):4}"
            lines.append([(row, "bold" * (name == table.name))])
        return lines


def console(nick: str) -> Console:
    return Console(nick)


def for_bot(line: str) -> str:
    return line


def is_greeting(line: str) -> bool:
    return line.startswith("PPR ")


def introduce(nick: str) -> str:
    return Table().ask_name(nick)


def standings(line: str) -> str | None:
    if not line.startswith("SC_SCO "):
        return None
    table = Table()
    table.hear(line)
    ranked = sorted(table.scores.items(), key=lambda entry: -entry[1])
    return ", ".join(f"{name} has {points}" for name, points in ranked)

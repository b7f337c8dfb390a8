"""Runs a match of one of OpenSpiel's games."""

import json
import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from judger_logic.games import Game, Option
from judger_logic.messages import Malformed
from judger_logic.referee import (
    Audience,
    Command,
    Event,
    Failed,
    Finish,
    Listen,
    Message,
    OptionValue,
    Refuse,
    Round,
    Send,
    Show,
    Start,
    Verdict,
)

from .loading import hides_nothing, load, ranking, seat_counts, usual_seats, without_warnings
from .messages import MESSAGES, State

MEMBER = json.loads(Path(__file__).with_name("member.json").read_bytes())


class OpenSpielReferee:
    # The bridge solver starts a shell pipeline, whose awk complains if the watchdog's signal comes just then.
    @without_warnings()
    def handle(self, event: Event, now: float) -> list[Command]:
        commands: list[Command] = []
        match event:
            case Start():
                self._start(event)
                return self._advance()
            case Message(seat, text):
                commands = self._take(seat, text)
            case Failed(seat):
                self._drop(seat)
        if len(self._chosen) < len(self._offers):
            return commands
        if self._is_decided():
            return [*commands, self._finish()]
        self._apply(self._chosen)
        return commands + self._advance()

    def __reduce__(self) -> NoReturn:
        raise TypeError("Not all of OpenSpiel's states can be copied, so a match is played again instead.")

    def _start(self, start: Start) -> None:
        self._seats = range(len(start.players))
        self._luck = random.Random(start.seed)
        parameters = _parameters(start.options)
        self._state = load(MEMBER["name"], parameters, len(self._seats), self._luck.getrandbits(31))
        self._game = self._state.get_game()
        kind = self._game.get_type()
        self._is_open = hides_nothing(self._game)
        self._observes, self._recalls = (
            kind.provides_observation_string,
            kind.provides_information_state_string,
        )
        self._seconds = int(start.options["move_ms"]) / 1000
        self._round = 0
        self._out: set[int] = set()
        self._rulings: dict[int, tuple[str, str]] = {}
        self._told = [0 for _ in self._seats]  # how many actions of the history each seat has heard of
        self._missed: list[list[str]] = [[] for _ in self._seats]
        self._offers: dict[int, dict[int, str]] = {}  # each mover's legal actions, with their names
        self._chosen: dict[int, int] = {}
        for _ in self._seats if start.options.get("opening") else ():
            self._roll_chance()
            after = self._state.child(self._luck.choice(self._state.legal_actions()))
            self._state = self._state if after.is_terminal() else after

    def _take(self, seat: int, text: str) -> list[Command]:
        try:
            if (action := MESSAGES.decode(text)) in self._offers[seat]:
                self._chosen[seat] = action
                return []
            code, reason = "illegal", f"{action} is not among the legal actions"
        except Malformed as error:
            code, reason = "malformed", str(error)
        self._drop(seat)
        self._rulings[seat] = (Verdict.IA, reason)
        return [Refuse(seat, code, reason)]

    def _drop(self, seat: int) -> None:
        self._out.add(seat)
        self._offers.pop(seat, None)
        self._chosen.pop(seat, None)

    def _is_decided(self) -> bool:
        """Whether so many seats have failed that the rest of the game could change nothing."""
        left = len(self._seats) - len(self._out)
        return left == 0 or (left == 1 and ranking(self._game) == "place")

    def _advance(self) -> list[Command]:
        """Play for chance and for the seats that have failed, until a bot must move or the game is over."""
        state = self._state
        while True:
            self._roll_chance()
            self._chosen = {}
            self._offers = {
                seat: {action: state.action_to_string(seat, action) for action in actions}
                for seat, actions in self._legal().items()
                if seat not in self._out
            }
            seen = [self._seen_by(seat) for seat in self._seats] if not self._is_open else []
            if self._offers or state.is_terminal():
                break
            self._note(seen)
            self._apply({})
        commands: list[Command] = [self._show(seen)]
        if state.is_terminal():
            return [*commands, self._finish()]
        self._note(seen)
        self._round += 1
        commands.append(Round(self._round))
        for seat in self._offers:
            commands += [Send(seat, self._message(seat)), Listen(seat, max_bytes=64, seconds=self._seconds)]
        return commands

    def _roll_chance(self) -> None:
        while self._state.is_chance_node():
            outcomes, odds = zip(*self._state.chance_outcomes(), strict=True)
            self._state.apply_action(self._luck.choices(outcomes, odds)[0])

    def _legal(self) -> dict[int, list[int]]:
        """List the legal actions of each seat that has any."""
        state = self._state
        if state.is_terminal():
            return {}
        movers = self._seats if state.is_simultaneous_node() else [state.current_player()]
        return {seat: actions for seat in movers if (actions := state.legal_actions(seat))}

    def _apply(self, chosen: Mapping[int, int]) -> None:
        actions = dict(chosen)
        if self._out:
            legal = self._legal()
            actions = {seat: self._luck.choice(legal[seat]) for seat in legal if seat in self._out} | actions
        if self._state.is_simultaneous_node():
            self._state.apply_actions([actions.get(seat, -1) for seat in self._seats])
        else:
            self._state.apply_action(*actions.values())

    def _seen_by(self, seat: int) -> str:
        state = self._state
        return str(state.observation_string(seat) if self._observes else state.information_state_string(seat))

    def _note(self, seen: list[str]) -> None:
        """Keep what the waiting seats see, if no information state will remind them of it."""
        for seat, text in enumerate([] if self._recalls else seen):
            if seat not in self._offers and seat not in self._out:
                self._missed[seat].append(text)

    def _message(self, seat: int) -> str:
        history = self._state.history() if self._is_open else []
        recalls = self._recalls and not self._is_open
        message = State(
            seat,
            self._seen_by(seat),
            self._state.information_state_string(seat) if recalls else "",
            self._missed[seat],
            history[self._told[seat] :],
            list(self._offers[seat]),
            list(self._offers[seat].values()),
            self._seconds,
        )
        self._told[seat], self._missed[seat] = len(history), []
        return MESSAGES.encode(message)

    def _show(self, seen: list[str]) -> Show:
        whole = _frame(str(self._state), self._offers)
        if self._is_open:
            return Show(whole)
        own = {seat: {seat: offer} for seat, offer in self._offers.items()}
        return Show(whole, seats={seat: _frame(text, own.get(seat, {})) for seat, text in enumerate(seen)})

    def _finish(self) -> Finish:
        is_over, game = self._state.is_terminal(), self._game
        payoffs = self._state.returns() if is_over else [game.max_utility() for _ in self._seats]
        least = min(
            [game.min_utility(), *(payoffs[seat] - 1 for seat in self._seats if seat not in self._out)]
        )
        scores = [_plain(least if seat in self._out else payoffs[seat]) for seat in self._seats]
        reason = f"the game ended in round {self._round}"
        if self._out:
            reason += f", with {' and '.join(f'seat {seat}' for seat in sorted(self._out))} disqualified"
        return Finish(scores, reason, self._rulings)


def _plain(payoff: float) -> float:
    return int(payoff) if payoff == int(payoff) else payoff


def _frame(text: str, offers: Mapping[int, Mapping[int, str]]) -> str:
    return json.dumps({"text": text, "actions": offers}, separators=(",", ":"))


def _parameters(options: Mapping[str, OptionValue]) -> dict[str, Any]:
    """Give only what differs from the defaults, since the library works some out from others."""
    changed = {
        name: bool(options[name]) if option.get("is_switch") else options[name]
        for name, option in MEMBER["options"].items()
        if options[name] != option["default"]
    }
    return {**MEMBER["fixed"], **changed}


def _with_options(options: Mapping[str, OptionValue]) -> Game:
    name, parameters, counts = MEMBER["name"], _parameters(options), MEMBER["counts"]
    if (players := options.get("players", 0)) and players not in counts:
        raise ValueError(f"`players` is one of {', '.join(map(str, counts))}.")
    seats = usual_seats(seat_counts(name, parameters, [int(players)] if players else counts))
    return GAME._replace(seats=seats, rank_by=ranking(load(name, parameters, seats[0]).get_game()))


def _options() -> dict[str, Option]:
    options = {}
    for name, option in MEMBER["options"].items():
        how = (
            ", as 0 or 1"
            if option.get("is_switch")
            else ", or 0 for its own choice" * option.get("is_derived", 0)
        )
        allowed = option.get("words") or range(*option["range"])
        options[name] = Option(option["default"], allowed, f"OpenSpiel's parameter{how}")
    if len(counts := MEMBER["counts"]) > 1:
        options["players"] = Option(0, range(counts[-1] + 1), "the seats, or 0 for as many as there are bots")
    if _HAS_OPENINGS:
        options["opening"] = Option(0, range(2), "1 starts with a random action of each seat")
    return options | {"move_ms": Option(1000, range(10, 600_001), "the milliseconds for each action")}


_HAS_OPENINGS = MEMBER["is_public"] and not MEMBER["has_luck"] and MEMBER["counts"] != [1]

GAME = Game(
    MEMBER["title"],
    OpenSpielReferee,
    usual_seats(MEMBER["counts"]),
    _options(),
    messages=Audience.PUBLIC if MEMBER["is_public"] else Audience.SENDER,
    same_deal=_HAS_OPENINGS,
    rank_by=MEMBER["rank_by"],
    with_options=_with_options,
)

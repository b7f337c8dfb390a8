"""Runs a match of one of Kaggle's games."""

import json
from pathlib import Path
from typing import Any

from judger_logic.games import Game, Option
from judger_logic.referee import (
    Command,
    Event,
    Failed,
    Finish,
    Listen,
    Message,
    Refuse,
    Round,
    Send,
    Show,
    Start,
    Verdict,
)

MEMBER = json.loads(Path(__file__).with_name("member.json").read_bytes())
MAX_ACTION_BYTES = 30_000
_BANK = "remainingOverageTime"
_compact = json.JSONEncoder(separators=(",", ":")).encode


class KaggleReferee:
    def handle(self, event: Event, now: float) -> list[Command]:
        commands: list[Command] = []
        match event:
            case Start(players, seed, options):
                from .episode import Episode  # a replay needs no library

                self._episode = Episode(MEMBER["name"], {**MEMBER["fixed"], **options}, len(players), seed)
                self._banks: list[float] = [event.bank for _ in players]
                self._rulings: dict[int, tuple[str, str]] = {}
                return self._advance()
            case Message(seat, text):
                self._banks[seat] = event.bank
                commands = self._take(seat, text)
                self._awaited.remove(seat)
            case Failed(seat, verdict):
                self._failures[seat] = "TIMEOUT" if verdict == Verdict.TLE else "ERROR"
                self._awaited.remove(seat)
        return commands if self._awaited else commands + self._step() + self._advance()

    def _take(self, seat: int, text: str) -> list[Command]:
        try:
            action = json.loads(text)
            json.dumps(action, allow_nan=False)  # which a frame could not hold
            self._actions[seat] = self._episode.checked(action)
        except (ValueError, RecursionError) as error:
            return self._refuse(
                seat, "malformed", f"Its action does not fit the game's schema: {error}"[:300]
            )
        return []

    def _refuse(self, seat: int, code: str, reason: str) -> list[Command]:
        self._failures[seat], self._rulings[seat] = "INVALID", (Verdict.IA, reason)
        self._actions.pop(seat, None)
        return [Refuse(seat, code, reason)]

    def _step(self) -> list[Command]:
        episode, commands = self._episode, []
        try:
            episode.step(self._actions, self._failures)
        except Exception:  # on Kaggle the episode is then lost, which would let a bot escape a defeat
            episode.outcome({}, self._failures)  # if this raises too, it is the game's own fault
            for seat, action in sorted(self._actions.items()):
                try:
                    episode.outcome({seat: action}, self._failures)
                except Exception as error:
                    commands += self._refuse(
                        seat, "malformed", f"Its action made the game raise {error!r}"[:300]
                    )
            episode.step(self._actions, self._failures)
        for seat, action in sorted(self._actions.items()):
            if episode.state[seat].status == "INVALID":
                commands += self._refuse(seat, "illegal", f"The action {json.dumps(action)[:200]} is illegal")
        return commands

    def _advance(self) -> list[Command]:
        episode = self._episode
        configuration = episode.public_configuration()
        commands: list[Command] = [Show(self._frame(configuration))]
        if episode.done:
            return [*commands, self._finish()]
        commands.append(Round(len(episode.steps)))
        self._actions: dict[int, Any] = {}
        self._failures: dict[int, str] = {}
        self._awaited = [seat for seat, agent in enumerate(episode.state) if agent.status == "ACTIVE"]
        for seat in self._awaited:
            observation = episode.observation(seat) | {_BANK: self._banks[seat]}
            commands.append(
                Send(seat, _compact({"observation": observation, "configuration": configuration}))
            )
            commands.append(Listen(seat, MAX_ACTION_BYTES, configuration["actTimeout"]))
        return commands

    def _frame(self, configuration: dict[str, Any]) -> str:
        """Write a step of Kaggle's replay, but without the times, in which two equal games would differ."""
        state = []
        for agent in self._episode.state:
            observation = self._episode.without_hidden(agent.observation)
            observation.pop(_BANK, None)
            state.append({**agent, "observation": observation})
        return _compact({"name": MEMBER["name"], "configuration": configuration, "state": state})

    def _finish(self) -> Finish:
        state = self._episode.state
        rewards = [agent.reward for agent in state]
        last = min([0, *(reward for reward in rewards if reward is not None)]) - 1
        return Finish(
            [last if reward is None else reward for reward in rewards],
            f"the episode ended at step {state[0].observation.step}",
            self._rulings,
            {"rewards": rewards, "statuses": [agent.status for agent in state]},
        )


GAME = Game(
    MEMBER["title"],
    KaggleReferee,
    range(*MEMBER["seats"]),
    {
        name: Option(default, range(least, end), about)
        for name, (default, least, end, about) in MEMBER["options"].items()
    },
    lends=["launcher.py", "library.py"],
    bank=MEMBER["bank"],
)

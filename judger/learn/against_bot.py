"""Plays real matches between a learner and a bot."""

import inspect
import os
import pickle
import weakref
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, BinaryIO, NamedTuple

from judger.bots.snapshot import find_source, take_snapshot
from judger.errors import CallerError, GameFault, JudgerError, JudgerFault
from judger.games import ResolvedGame
from judger.games.watch import game_fault, run_unwatched
from judger.learn.arrays import GameAsNumbers
from judger.learn.declared import learning_of, new_game
from judger.learn.episodes import LearnerTurn, learner_turn
from judger.match.log import LOG_SUFFIX
from judger.match.play import open_match
from judger.match.running_game import RunningReferee
from judger.match.seat import Seat
from judger.match.settings import checked_values, make_settings
from judger.match.spec import MatchRecord, MatchSpec
from judger.pipes.poller import Poller
from judger.pipes.system import pollable
from judger.runs.rules import outcome
from judger.sandbox.helpers import Helper
from judger.sandbox.workspace import workspace
from judger_logic.referee import Player, Refuse, Verdict

_FORFEIT_REWARDS = {"win": 1, "draw": 0, "loss": -1}


class _Episode(NamedTuple):
    numbers: GameAsNumbers
    spec: MatchSpec
    seat: int
    settings: Mapping[str, Any]


class AgainstBot:
    """Plays real matches, with a bot in the other seats.

    They run in a helper, because a match forks and a training process has threads.
    """

    def __init__(self, numbers: GameAsNumbers, rival: str, match_options: Mapping[str, Any]) -> None:
        game = numbers.game
        missing = [name for name in ("position_in", "message_for") if not hasattr(learning_of(game), name)]
        if missing:
            raise CallerError(
                f"To train against a bot, the learning.py of {game.name} needs {' and '.join(missing)} "
                "(docs/learning.md). Until then the rival can be a function, or None for random play."
            )
        self._settings = make_settings(game, own_bots=True, **match_options)
        source = find_source(rival, game.samples)
        self._bots = (take_snapshot(source, [source]),) * (numbers.seats - 1)
        self._numbers = numbers
        self._helper: Helper | None = None

    def start(self, seed: int, seat: int, settings: Mapping[str, Any]) -> LearnerTurn:
        if not (self._helper and self._helper.is_alive):
            self.close()
            self._helper = Helper(serve)
            self._stop = weakref.finalize(self, self._helper.stop)
        game = self._numbers.game
        options = checked_values(game, _game_options(game, settings))
        spec = MatchSpec(self._settings._replace(options=options), self._bots, seed, "")
        return self._ask(_Episode(self._numbers, spec, seat, settings))

    def play(self, index: int) -> LearnerTurn:
        return self._ask(index)

    def close(self) -> None:
        if self._helper:
            self._helper = None
            self._stop()

    def _ask(self, request: _Episode | int) -> LearnerTurn:
        assert self._helper
        try:
            _write(self._helper.input, request)
            answer: LearnerTurn | JudgerError = pickle.load(self._helper.output)
        except BaseException as error:
            self.close()  # after Ctrl-C, its late answer would be taken for the next one
            if isinstance(error, EOFError | BrokenPipeError):
                raise JudgerFault("The process that plays the rival's matches has ended.") from None
            raise
        if isinstance(answer, JudgerError):
            raise answer
        return answer


def _game_options(game: ResolvedGame, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Give the match those settings of `new_game`, or their defaults, that are also the game's options."""
    parameters = inspect.signature(learning_of(game).new_game).parameters.values()
    values = {one.name: one.default for one in parameters if one.kind is one.KEYWORD_ONLY} | dict(settings)
    return {
        name: int(value) if isinstance(value, bool) else value
        for name, value in values.items()
        if name in (game.options or {})
    }


def _write(pipe: BinaryIO, value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


# The rest runs in the helper.


class _Dropped(BaseException):
    """The learner has asked for another game in the middle of this one."""

    def __init__(self, episode: _Episode) -> None:
        self.episode = episode


class _LearnerSeat(Seat):
    """Shows the learner the referee's position, and sends its action as a bot would."""

    player = Player("learner")
    has_clock = False
    referee: Any

    def __init__(self, episode: _Episode, inbox: BinaryIO, outbox: BinaryIO) -> None:
        self._episode, self._inbox, self._outbox = episode, inbox, outbox
        self._learning: Any = learning_of(episode.numbers.game)
        self._message: str | None = None
        self._is_asked = False
        numbers, spec, seat, settings = episode
        self._start = new_game(numbers.game, spec.seed, numbers.seats, settings)
        if first_message := getattr(self._learning, "first_message", None):
            self._message = self._run(first_message, self._start, seat)

    def send(self, body: str | bytes) -> None:
        """Do nothing, as the learner's observation comes from the position."""

    def receive(self, max_bytes: int) -> bytes | None:
        message, self._message = self._message, None
        if message is None and not self._is_asked:
            self._is_asked = True
            _write(self._outbox, self._turn())
        return None if message is None else message.encode()

    def hear_learner(self) -> None:
        if isinstance(request := pickle.load(self._inbox), _Episode):
            raise _Dropped(request)
        self._message = self._run(self._learning.message_for, self._position(), request)
        self._is_asked = False

    def check_refusal(self, refusal: Refuse) -> None:
        if refusal.seat == self._episode.seat:
            raise self._mismatch(refusal.reason)

    def end(self, result: MatchRecord) -> LearnerTurn:
        """Make the last turn. A game that a failure cut short has no rewards, so its result decides."""
        if self._is_asked:
            self.hear_learner()  # its action comes too late, but it waits for an answer to that
        turn, players = self._turn(), result["players"]
        if (own := players[self._episode.seat])["verdict"] != Verdict.OK:
            raise self._mismatch(own["detail"])
        if turn.legal:
            went = outcome(own["place"], [player["place"] for player in players])
            is_by_score = self._episode.spec.settings.game.ranks_by_score(len(players))
            turn = turn._replace(
                legal=[], reward=float(own["score"] if is_by_score else _FORFEIT_REWARDS[went])
            )
        failures = (f"{one['verdict']}: {one['detail']}" for one in players if one["verdict"] != Verdict.OK)
        return turn._replace(rival_failure=next(failures, None))

    def _mismatch(self, reason: str) -> GameFault:
        cause = "refuses a message that its own learning.py made"
        return game_fault(self._episode.numbers.game.name, cause, reason)

    def _turn(self) -> LearnerTurn:
        turn: LearnerTurn = self._run(
            learner_turn, self._episode.numbers, self._position(), self._episode.seat
        )
        return turn

    def _position(self) -> Any:
        position = self._run(self._learning.position_in, self.referee, self._episode.seat)
        return self._start if position is None else position

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        game = self._episode.numbers.game
        return run_unwatched(game.name, game.folder, function, *arguments)


def serve(inbox: BinaryIO, outbox: BinaryIO) -> None:
    inbox = pollable(os.dup(inbox.fileno()))
    episode = pickle.load(inbox)
    while True:
        try:
            _write(outbox, _play(episode, inbox, outbox))
        except _Dropped as dropped:
            episode = dropped.episode
            continue
        except JudgerError as error:
            _write(outbox, error)
        episode = pickle.load(inbox)


def _play(episode: _Episode, inbox: BinaryIO, outbox: BinaryIO) -> LearnerTurn:
    learner = _LearnerSeat(episode, inbox, outbox)
    with workspace().folder() as scratch, closing(Poller()) as poller:
        spec = episode.spec._replace(log=os.path.join(scratch, f"match{LOG_SUFFIX}"))
        with open_match(spec, poller, {episode.seat: learner}) as match:
            assert isinstance(match.game, RunningReferee)  # an outside logic has no learning.py
            learner.referee = match.game.referee.unguarded
            match.observe(Refuse, learner.check_refusal)
            poller.on_readable(inbox.fileno(), learner.hear_learner)
            result = match.play()
    return learner.end(result)

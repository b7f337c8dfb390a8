"""The checks of a game, and their report."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, cycle, product, repeat
from pathlib import Path
from typing import NamedTuple

from judger.bots.snapshot import Source, take_snapshot
from judger.conformance.failure import CheckFailed, NotTried, trying
from judger.conformance.kits import kit_plays, messages_fit
from judger.conformance.shown import OWN_WORDS, board_works, menu_works, replays_keep_secrets, views_work
from judger.conformance.stand_ins import CRASH, Script, Watchdog, garbage, guesses, play_scripts
from judger.errors import CallerError, JudgerFault
from judger.kits.declared import declared_by
from judger.kits.starters import starter_languages
from judger.match.log import LOG_SUFFIX
from judger.match.play import play_match
from judger.match.settings import Settings
from judger.match.spec import MatchSpec, derive_seed
from judger.replay.logs import verify_log
from judger.sandbox.workspace import workspace
from judger.text import one_line
from judger_logic.games import MAX_SEATS
from judger_logic.matchlog import Record, read_log, sent_bytes
from judger_logic.referee import Verdict

_SEEDS = [derive_seed(number, "conformance") for number in range(4)]
_SECONDS_FOR_GUESSES = 3
_VERIFY_ELSEWHERE = (
    "import pickle, sys; from judger.replay.logs import verify_log;"
    "found = verify_log(*pickle.load(sys.stdin.buffer)); print(found.text * (found.status != 'verified'))"
)


class Check(NamedTuple):
    name: str  # what should hold, such as "the same seed repeats"
    ok: bool
    problem: str = ""  # the first that was found, with a traceback if there is one


class GameReport(NamedTuple):
    game: str
    version: str
    checks: list[Check]
    notes: list[str]  # what its author should know, which is no failure

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)


def check_game(
    settings: Settings,
    progress: Callable[[Check], None] = lambda _: None,
    is_wanted: Callable[[str], bool] = lambda name: True,
) -> GameReport:
    """Run the checks of a game. It plays matches, so call it in a process that has no other threads."""
    game, checks, notes = settings.game, [], []
    with workspace().folder() as folder:
        for name, test in _Tests(settings, folder).all():
            if not is_wanted(name):
                continue
            try:
                if note := test():
                    notes.append(note)
                checks.append(Check(name, True))
            except NotTried as lack:
                notes.append(str(lack))
                continue
            except CheckFailed as problem:
                checks.append(Check(name, False, str(problem)))
            progress(checks[-1])
    declared = declared_by(game)
    lacks = {
        "It has no samples, so its good moves had to be guessed.": not game.samples,
        "It has no openings, so bots without luck repeat one game in a tournament.": not game.has_openings,
        "It has no board.toml or board.js, so the browser shows only its messages.": not game.has_board,
        "It declares no messages, so `judger new` can make no kits.": not (game.kind == "logic" or declared),
        "No Turn names a `bank`, so kits cannot show a bot its bank.": bool(game.bank and declared)
        and not any(case.bank for case in (declared.cases if declared else ())),
        "It has no starter for `judger new`.": not starter_languages(game),
        "It has no rules.md for its players.": not game.rules_page,
    }
    notes += [note for note, applies in lacks.items() if applies]
    return GameReport(game.name, game.version, checks, notes)


def _moves_in(records: list[Record]) -> list[list[bytes]]:
    messages = [record for record in records if record.get("type") == "message"]
    return [
        [sent_bytes(one) for one in messages if one["seat"] == seat]
        for seat in range(len(records[0]["players"]))
    ]


class _Tests:
    def __init__(self, settings: Settings, folder: str) -> None:
        self._game = game = settings.game._replace(is_under_test=True)
        opening = {"opening": 1} if game.has_openings else {}
        self._settings = settings._replace(game=game, options={**settings.options, **opening})
        self._folder = folder
        is_undeclared = len(game.seats) == MAX_SEATS
        self._counts = [2] if is_undeclared else sorted({game.seats[0], game.seats[:8][-1]})
        self._moves: dict[int, list[list[bytes]]] = {}  # each seat's in a real match, by the number of seats
        self._scores: dict[int, list[float]] = {}  # of the samples, by the number of seats
        self._logs: dict[str, str] = {}  # of the matches that ended, with what was tried in each

    def all(self) -> list[tuple[str, Callable[[], str | None]]]:
        """List the checks by name. Each raises `CheckFailed` or `NotTried`, or may return a note."""
        game, logs, folder = self._game, self._logs, Path(self._folder)
        is_scored = game.ranks_by_score(game.seats[-1])
        tests: list[tuple[str, Callable[[], str | None] | None]] = [
            ("its sample bots play", self._samples_play if self._game.samples else None),
            ("it ends when bots guess their moves", None if self._game.samples else self._guesses_play),
            ("it survives a crash of every seat", lambda: self._survives("crashes", [CRASH])),
            ("it survives silence from every seat", lambda: self._survives("falls silent", [])),
            ("it survives garbage from every seat", self._survives_garbage),
            ("it takes its options' extremes", self._options_work if self._game.options else None),
            ("each of its maps starts", self._maps_start if game.maps else None),
            ("failing never pays", self._failing_never_pays if is_scored and game.samples else None),
            ("the same seed repeats", self._repeats),
            ("other seeds give other openings", self._openings_differ if self._game.has_openings else None),
            ("bots are never told the seed", self._hides_seed),
            ("every view of it can be shown", partial(views_work, game, logs)),
            ("replays give no secret away", self._replays_keep_secrets),
            (
                "its board draws every view",
                partial(board_works, game, logs, folder) if game.has_board else None,
            ),
            ("its menu offers moves", partial(menu_works, game, logs) if game.has_menu else None),
        ]
        if declared_by(game):
            tests.append(("its messages are as it declares them", partial(messages_fit, game, logs)))
            tests += [
                (f"its {one} starter plays", partial(self._kit_plays, one)) for one in starter_languages(game)
            ]
        return [(name, test) for name, test in tests if test]

    def _samples_play(self) -> None:
        samples = self._game.samples
        names = [name for name in ("starter", "random") if name in samples] or list(samples)[:1]
        for count in self._counts:
            seated = [names[seat % len(names)] for seat in range(count)]
            case, log = f"the samples {', '.join(seated)}", self._new_log()
            with trying(case):
                bots = tuple(take_snapshot(Source(name, samples[name].resolve())) for name in seated)
                result = play_match(MatchSpec(self._settings, bots, _SEEDS[0], log), True, Watchdog(300))
            self._logs[log] = case
            self._moves[count] = _moves_in(list(read_log(log)))
            self._scores[count] = [player["score"] for player in result["players"]]
            for player in result["players"]:
                if player["verdict"] != Verdict.OK:
                    raise CheckFailed(f"sample:{player['name']} got {player['verdict']}: {player['detail']}")

    def _kit_plays(self, language: str) -> None:
        log = os.path.join(self._folder, f"{language} starter{LOG_SUFFIX}")
        kit_plays(self._settings, language, self._counts[0], _SEEDS[0], log)

    def _guesses_play(self) -> None:
        """Play with guessed moves. The one that keeps a match going longest then serves as the good move."""
        deadline = time.monotonic() + _SECONDS_FOR_GUESSES
        for guess, count in product(guesses(self._game), self._counts):
            log = self._play(f"{count} seats that always say {guess.decode()}", [repeat(guess)] * count)
            records = list(read_log(log))
            refused = sum(record.get("type") == "refusal" for record in records)
            moves = _moves_in(records)
            if sum(map(len, moves)) - refused > max(sum(map(len, self._moves.get(count, []))), count):
                self._moves[count] = moves
            if time.monotonic() > deadline and count == self._counts[-1]:
                break

    def _survives(self, verb: str, ending: Script) -> None:
        """Have each seat in turn misbehave, at the start and in mid-game, and then all of them."""
        for count in self._counts:
            groups = [[seat] for seat in range(count)] + [list(range(count))] * (count > 1)
            for group, is_late in product(groups, sorted({False, count in self._moves})):
                self._misbehave(count, group, is_late, verb, ending)

    def _survives_garbage(self) -> None:
        count = self._counts[0]
        moves = self._moves.get(count, [[]] * count)
        # Many games end at the first bad message, so each kind must come first once.
        for number, junk in enumerate(garbage(moves[0])):
            is_late = any(moves) and number % 3 == 0
            verb = f"sends {one_line(repr(junk)[1:], 40)}"
            self._misbehave(count, [number % count], is_late, verb, [junk, CRASH])
        self._survives("keeps sending garbage", cycle(garbage(moves[0])))

    def _misbehave(self, count: int, group: list[int], is_late: bool, verb: str, ending: Script) -> str:
        scripts: list[Script] = []
        for seat, moves in enumerate(self._moves.get(count, [[]] * count)):
            if seat in group or count not in self._moves:
                scripts.append(chain(moves[: len(moves) // 2 * is_late], ending))
            else:
                scripts.append([*moves, CRASH])
        who = f"seat {group[0]}" if len(group) == 1 else "every seat"
        return self._play(
            f"{count} seats, where {who} {verb} {'in mid-game' if is_late else 'at the start'}", scripts
        )

    def _options_work(self) -> None:
        for name, option in (self._game.options or {}).items():
            allowed = option.allowed
            for value in (allowed[0], allowed[-1]) if isinstance(allowed, range) else allowed:
                settings = self._settings._replace(options={**self._settings.options, name: value})
                try:
                    with trying(case := f"{name}={value}, and bots that crash"):
                        seats = self._game.with_options(settings.options).seats
                except CallerError as clash:
                    raise CheckFailed(f"With {name}={value}: {clash}") from None
                count = self._counts[-1] if self._counts[-1] in seats else seats[:8][-1]
                self._play(case, [[CRASH]] * count, settings)

    def _maps_start(self) -> None:
        for map, count in product(self._settings.maps, self._counts):
            case = f"the map {map.name}, and {count} seats that crash"
            self._play(case, [[CRASH]] * count, self._settings._replace(maps=(map,)))

    def _failing_never_pays(self) -> None:
        """Have each seat crash at once in the samples' match, and compare its score with theirs."""
        for count, scores in self._scores.items():
            for seat, score in enumerate(scores):
                *_, last = read_log(self._misbehave(count, [seat], False, "crashes", [CRASH]))
                player = last["result"]["players"][seat]
                if player["verdict"] != Verdict.OK and player["score"] > score:
                    raise CheckFailed(
                        f"Seat {seat} scores {player['score']:g} if it crashes at once, and {score:g} if a "
                        "sample plays. Give a seat that fails the worst score that the game allows."
                    )

    def _repeats(self) -> None:
        settings, logs = self._settings, list(self._logs)
        has_own_process = bool(self._game.programs)  # which is slow, and new each time
        for log in logs[:1] if has_own_process else logs:
            finding = verify_log(log, self._game, settings.sandbox, settings.python)
            if finding.status != "verified":
                raise CheckFailed(f"With {self._logs[log]}, a second run went otherwise. {finding.text}")
        # The order of a set of strings, and what a module remembers, change only with the process.
        for log in [] if has_own_process else logs[:1] + logs[-1:]:
            if text := self._verify_elsewhere(log):
                raise CheckFailed(
                    f"With {self._logs[log]}, a run in another process went otherwise. Does the game go "
                    f"through a set of strings, or keep something between matches? {text}"
                )

    def _verify_elsewhere(self, log: str) -> str:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _VERIFY_ELSEWHERE],
            input=pickle.dumps((log, self._game)),
            env={**os.environ, "PYTHONHASHSEED": "random"},
            capture_output=True,
        )
        if done.returncode:
            raise JudgerFault(f"A second process failed.\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace").strip()

    def _openings_differ(self) -> None:
        count = self._counts[0]
        moves = self._moves.get(count, [[]] * count)
        shown, settings = set(), self._settings._replace(maps=self._settings.maps[:1])
        for seed in _SEEDS:  # a game may ask something first, such as a deck
            log = self._play("another seed", [[*own[:2], CRASH] for own in moves], settings, seed)
            records = (record for record in read_log(log) if record.get("type") in ("send", "frame"))
            shown.add(frozenset(record["text"] for record in records))
        if len(shown) == 1:
            raise CheckFailed(f"With opening=1, {len(_SEEDS)} seeds all gave the same start.")

    def _hides_seed(self) -> None:
        for log in list(self._logs)[:3]:
            header, *records = read_log(log)
            if any(one["type"] == "send" and str(header["seed"]) in one["text"] for one in records):
                raise CheckFailed(
                    "A message holds the seed, from which a bot can work out all the game's luck."
                )

    def _replays_keep_secrets(self) -> str | None:
        moves = self._moves.get(self._counts[0], [[]] * self._counts[0])
        self._play("a bot that chats", [[OWN_WORDS.encode(), *own, CRASH] for own in moves])
        return replays_keep_secrets(self._game, self._logs)

    def _play(
        self, case: str, scripts: Sequence[Script], settings: Settings | None = None, seed: int = _SEEDS[0]
    ) -> str:
        log = self._new_log()
        with trying(case):
            play_scripts(settings or self._settings, seed, scripts, log)
        self._logs[log] = case
        return log

    def _new_log(self) -> str:
        return os.path.join(self._folder, f"{len(self._logs)}{LOG_SUFFIX}")

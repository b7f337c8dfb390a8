"""A whole season in a few minutes, against a real `judger serve` that is killed at random.

    python -m benchmarks.season [--teams 120] [--seconds 180] [--kills 8] [--seed 1] [--before COMMIT]

Teams upload throughout, and an organiser holds and reveals three events. What the server has in the end is
checked against our own record of what it acknowledged, and its pages are timed against an earlier judger's.
The exit status is 1 if anything is lost, counted twice or played by a wrong version.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import psutil
import tomlkit

from benchmarks import season_pages
from benchmarks.season_record import DIVISION, EVENTS, PER_BID, Record, Upload, mistakes, rows
from benchmarks.server import MAKE_TEAMS, PASSWORD, Browser, Served, count, fill
from judger.bots.snapshot import find_source
from judger.errors import JudgerFault
from judger.server.client import ContestClient

_GAME = Path(__file__).parents[1] / "tests/server/data/bids"  # the highest bid, plus a little luck, wins
_SETTINGS = {"game": "bids", "house_bots": [], "games_per_version": 4, "options": {"luck": PER_BID - 1}}
_MOMENTS = {"sprint": 0.3, "qualifier": 0.6, "final": 0.85}  # as shares of the season
_PATIENCE = 600  # seconds, for anything that must come

Act = tuple[float, Callable[[], None]]  # at a second of the season


def wait_until(has_come: Callable[[], object], what: str) -> None:
    give_up = time.monotonic() + _PATIENCE
    while not has_come():
        if time.monotonic() > give_up:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(0.3)


class Season:
    """The server, and all who use it. They note in `record` what they sent, and what they were told."""

    def __init__(self, scratch: Path, teams: int, seconds: float, seed: int) -> None:
        self.folder, self._bots, self._seconds = scratch / "contest", scratch / "bots", seconds
        self._database, self._luck = self.folder / "server.sqlite3", random.Random(seed)
        self._teams, self._restarting = range(101, 101 + teams), threading.Lock()
        self.record, self.kills = Record(), Counter[str]()
        shutil.copytree(_GAME, self.folder / "bids")
        (self.folder / "contest.toml").write_text(tomlkit.dumps(_SETTINGS))
        Served(self.folder).close()
        fill(self.folder, MAKE_TEAMS, teams=teams)
        self._server, self._organiser = Served(self.folder), Browser()

    def close(self) -> None:
        self._server.close()

    def play(self, kills: int) -> None:
        password = dict.fromkeys(("password1", "password2"), PASSWORD)
        self._organiser.post(f"{self._server.organiser_links[0]}/", username="organiser", **password)
        self.record.division = set(self._teams[::5])
        for number, (name, teams) in enumerate(
            {DIVISION: self._teams[::5], "guests": self._teams[::7]}.items()
        ):
            self._press("divisions/", name=name)
            self._press(f"divisions/{number + 1}/", team=list(teams))
        acts = sorted([*self._uploads(), *self._challenges(), *self._kills(kills)], key=lambda act: act[0])
        began = datetime.now(UTC)
        for key, share in _MOMENTS.items():
            self.record.moments[key] = began + timedelta(seconds=share * self._seconds)
        events = {key: {"at": self.record.moments[key], **terms} for key, terms in EVENTS.items()}
        with open(self.folder / "contest.toml", "a") as settings:
            settings.write(tomlkit.dumps({"events": events}))
        with ThreadPoolExecutor(len(self._teams) + 10) as people:
            doing = [people.submit(self._organise)]
            for second, act in acts:
                time.sleep(max(second - (datetime.now(UTC) - began).total_seconds(), 0))
                doing.append(people.submit(act))
            for one in doing:
                one.result()
        unfinished = (
            "submissions_submission WHERE state = 'waiting'",
            "ladder_gameset WHERE state = 'queued'",
            "events_event WHERE listed < revealed",
        )
        wait_until(lambda: not any(count(self._database, one) for one in unfinished), "the queues to empty")

    def _uploads(self) -> list[Act]:
        """Plan an early upload for nearly every team, two at any time, and a rush around each moment."""
        luck, length = self._luck, self._seconds
        times = [(luck.uniform(0, length / 4), team) for team in self._teams[:-1]]
        times += [(luck.uniform(0, length), team) for team in self._teams for _ in range(2)]
        for share in _MOMENTS.values():
            rushing = {*luck.sample(self._teams, len(self._teams) // 6), *self._teams[:15:5]}
            times += [(share * length + luck.uniform(-1.5, 0.5), team) for team in sorted(rushing)]
        bids = luck.sample(range(1, 10 * len(times)), len(times))
        earlier, acts = dict[int, int](), list[Act]()
        for number, (second, team) in enumerate(sorted(times)):
            bid = earlier.setdefault(team, bids[number])
            if bid != bids[number]:  # a later upload is broken, the team's first once more, or new
                [bid] = luck.choices([0, bid, bids[number]], [2, 1, 7])
            acts.append((second, partial(self._upload, team, bid, str(number))))
        return acts

    def _upload(self, team: int, bid: int, name: str) -> None:
        """Send a bot until the server acknowledges it. An attempt that got no answer may have arrived."""
        (folder := self._bots / name).mkdir(parents=True)
        (folder / "bot.toml").write_text('run = "sh bot.sh"')
        answer = rf"printf '\0\0\0\007{bid * PER_BID:07}'; exec cat >/dev/null"
        (folder / "bot.sh").write_text(answer if bid else f"exit 1 # {name}")

        def attempt() -> bool:
            note = f"{name} at {time.monotonic()}"
            upload = self.record.uploads[note] = Upload(team, bid, sent=datetime.now(UTC))
            with suppress(JudgerFault):
                upload.answer = ContestClient(self._address(), str(team)).submit(
                    find_source(str(folder)), note
                )
            upload.ended = datetime.now(UTC)
            return bool(upload.answer)

        wait_until(attempt, "an upload to be taken")

    def _challenges(self) -> list[Act]:
        def challenge(team: int, rival: int) -> None:
            self.record.challenges_sent.append(team)
            with suppress(OSError):  # also if either has no version yet
                Browser(token=str(team)).post(f"{self._address()}/api/teams/{rival}/challenge")
                self.record.challenges_taken.append(team)
            with suppress(OSError):
                self._note_games(team)

        seconds = [self._luck.uniform(self._seconds / 4, self._seconds) for _ in self._teams]
        return [(second, partial(challenge, *self._luck.sample(self._teams, 2))) for second in seconds]

    def _note_games(self, team: int) -> None:
        for game in Browser().json(f"{self._address()}/api/games?team={team}")["games"]:
            self.record.games_seen.add((game["id"], *(int(one["score"]) for one in game["players"])))

    def _kills(self, kills: int) -> list[Act]:
        """Plan kills at random, and one that keeps the server down from the rush until after a moment."""
        acts: list[Act] = [(_MOMENTS["qualifier"] * self._seconds - 0.4, partial(self._kill, 3))]
        for number in range(kills - 1):
            kill = self._kill_ladder if number % 3 == 2 else partial(self._kill, 0)
            acts.append((self._luck.uniform(0, 1.1 * self._seconds), kill))
        return acts[:kills]

    def _kill(self, seconds_down: float) -> None:
        with self._restarting:
            self._server.process.kill()
            self._server.process.wait()
            self.kills["the server"] += 1
            time.sleep(seconds_down)
            self._server = Served(self.folder)

    def _kill_ladder(self) -> None:
        with self._restarting:
            for child in psutil.Process(self._server.process.pid).children():
                with suppress(psutil.Error):
                    if "judger.server.process" in child.cmdline():
                        child.kill()
                        self.kills["its ladder"] += 1

    def _address(self) -> str:
        with self._restarting:  # each start has another port
            return self._server.address

    def _press(self, path: str, **fields: object) -> None:
        def attempt() -> bool:
            with suppress(ConnectionError):
                self._organiser.post(f"{self._address()}/organiser/{path}", **fields)
                return True
            return False

        wait_until(attempt, path)

    def _organise(self) -> None:
        """Reveal each event round by round, and take its last round back once."""
        for key in EVENTS:
            row = f"events_event WHERE key = '{key}'"
            wait_until(partial(count, self._database, f"{row} AND state <> 'scheduled'"), key)
            if EVENTS[key].get("division"):  # too late to change who enters
                self._press("divisions/1/", team=self._teams[1], before=self._teams[0])
            wait_until(partial(count, self._database, f"{row} AND state IN ('hidden', 'stopped')"), key)
            [(pk, rounds)] = rows(self._database, f"SELECT id, rounds FROM {row}")
            self.record.listed_early += count(self._database, f"ladder_gameset WHERE event = {pk}")
            for shown in (*range(rounds + 1), rounds - 1, rounds):
                self._press(f"events/{key}/change", change="reveal", rounds=shown)
                wait_until(partial(count, self._database, f"{row} AND listed = {shown}"), "its games")
                with suppress(OSError):
                    self._note_games(self._teams[0])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.season", description="Play a whole season.")
    parser.add_argument("--teams", type=int, default=120, help="at least 15")
    parser.add_argument("--seconds", type=float, default=180, help="for how long teams upload")
    parser.add_argument("--kills", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--before", default=season_pages.RELEASE, help="the commit to time pages against; '' for none"
    )
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the contest")
    given, began = parser.parse_args(), time.monotonic()
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (given.keep or Path(temporary)).resolve()
        with closing(Season(scratch, given.teams, given.seconds, given.seed)) as season:
            season.play(given.kills)
        print(
            f"{given.teams} teams, {time.monotonic() - began:.0f} s; {season.record.summary(season.folder)}"
        )
        print("killed:", ", ".join(f"{what} {times} times" for what, times in season.kills.items()))
        found = list(mistakes(season.record, season.folder))
        print(
            *found or ["Nothing is lost or counted twice, and every event has the right versions."], sep="\n"
        )
        if given.before:
            season_pages.compare(season.folder, given.before)
    sys.exit(bool(found))


if __name__ == "__main__":
    main()

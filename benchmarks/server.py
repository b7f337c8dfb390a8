"""The contest server's speed targets, against a real `judger serve`.

    python benchmarks/server.py [pages] [rush] [ladder] [builds] [newcomers] [practice]

Each ratio is of two sides that are measured at the same time. docs/performance.md has the figures.
"""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from http.cookiejar import CookieJar
from itertools import takewhile
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

from judger.bots.snapshot import Source, find_source
from judger.games import find_game
from judger.replay.timeline import load_timeline
from judger.server.client import ContestClient

JUDGER = [sys.executable, "-m", "judger"]
TEAMS, UPLOADS = 500, 200
PASSWORD = "for a benchmark"
EQUAL_BOTS = [f"bot{number}=sample:random,variant={number}" for number in range(8)]

# Team n has the one version n. A made-up set is won by the higher number, or split.
MAKE_TEAMS = """
CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 101 UNION ALL SELECT i + 1 FROM c LIMIT {teams})
    SELECT i FROM c;
INSERT INTO accounts_team (id, name, key, join_code, is_house, is_disqualified, is_for_trials, listed_as,
    roster_key) SELECT i, 'team ' || i, i, i, 0, 0, 0, '', '' FROM n;
INSERT INTO accounts_user (id, password, username, key, team_id, is_organiser, is_active, is_from_roster,
    platform_id, link_code) SELECT i, '', i, i, i, 0, 1, 0, '', '' FROM n;
INSERT INTO accounts_token (user_id, digest, ending, created) SELECT i, sha256(i), '', datetime() FROM n;
"""
_MAKE_GAMES = """
INSERT INTO submissions_submission (id, team_id, number, received, upload, sha256, note, params, hash, state,
    problem, output, is_delayed, is_active, fingerprint)
    SELECT i, i, 1, datetime(), '', '', '', '', '', 'works', '', '', 0, 1, '' FROM n;
INSERT INTO submissions_activation (version_id, at) SELECT i, datetime() FROM n;
CREATE TEMP TABLE sets AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT {games} / 2)
    SELECT i, 101 + i % {teams} AS a, 101 + (i + 1 + abs(random()) % ({teams} - 1)) % {teams} AS b FROM c;
CREATE TEMP VIEW sides AS SELECT 2 * i + turn AS match, (side + turn) % 2 AS seat, iif(side, b, a) AS own,
    iif(side, a, b) AS rival, (a > b OR (turn AND i % 3 = 0)) <> side AS won
    FROM sets CROSS JOIN (SELECT 0 AS turn UNION SELECT 1) CROSS JOIN (SELECT 0 AS side UNION SELECT 1);
INSERT INTO ladder_gameset (id, rules_id, versions, seed, created, state, map, title)
    SELECT i, 1, json_array(a, b), i, datetime(), 'done', '', '' FROM sets;
INSERT INTO ladder_match (id, set_id, finished, reason, log_bytes, event_log, is_secret)
    SELECT match, match / 2, datetime(), 'it was made up', 1, '', 0 FROM sides WHERE seat;
INSERT INTO ladder_participation (match_id, seat, version_id, place, score, verdict, result, failure_kind)
    SELECT match, seat, own, 2 - won, won, 'OK', iif(won, 'win', 'loss'), '' FROM sides;
INSERT INTO ladder_listing (team_id, rival_id, result, match_id, version_id, kind)
    SELECT own, rival, iif(won, 'win', 'loss'), match, own, 'rated' FROM sides
    UNION ALL SELECT own, own, iif(won, 'win', 'loss'), match, own, 'rated' FROM sides ORDER BY 1, 2, 4;
INSERT INTO ladder_headtohead (rules_id, team_id, rival_id, games, wins, draws, losses)
    SELECT 1, team_id, rival_id, count(), sum(result = 'win'), 0, sum(result = 'loss') FROM ladder_listing
    WHERE team_id <> rival_id GROUP BY team_id, rival_id;
INSERT INTO ladder_meeting
    (rules_id, bot_id, rival_id, games, wins, draws, losses, sets, "distinct", lead, lead_squared)
    SELECT 1, team_id, rival_id, games, wins, 0, losses, games / 2, games / 2, wins - losses,
    2 * abs(wins - losses) FROM ladder_headtohead WHERE team_id < rival_id;
"""


class Served:
    """A `judger serve` that has started. With `source`, it is the judger in that folder."""

    def __init__(self, folder: Path, *options: str, source: Path | None = None) -> None:
        command = [*JUDGER, "serve", str(folder), "--port", "0", *options]
        paths = {"PYTHONPATH": f"{source}:{source}/logic"} if source else {}
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=source, env=os.environ | paths
        )
        assert self.process.stdout
        said = "".join(takewhile(lambda line: "Ctrl-C" not in line, self.process.stdout))
        links: list[str] = re.findall(r"(http\S+)/", said)
        self.address, self.organiser_links = links[0], links[1:]

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()


@contextmanager
def serving(folder: Path, *options: str) -> Iterator[str]:
    with closing(Served(folder, *options)) as server:
        yield server.address


class Browser:
    """Keeps cookies and sends forms, or with a token, calls the API. A refusal raises `HTTPError`."""

    def __init__(self, token: str = "") -> None:
        self._cookies = CookieJar()
        self._opener = build_opener(HTTPCookieProcessor(self._cookies))
        self._opener.addheaders = [("Authorization", f"Bearer {token}")] if token else []
        self._needs_cookie = not token

    def get(self, address: str, form: bytes | None = None) -> bytes:
        try:
            with self._opener.open(address, form, timeout=120) as reply:
                return bytes(reply.read())
        except HTTPError:
            raise
        except (URLError, HTTPException) as error:
            raise ConnectionError(error) from None

    def json(self, address: str) -> Any:
        return json.loads(self.get(address))

    def post(self, address: str, **fields: object) -> None:
        if self._needs_cookie and not self._cookies:
            self.get(address)
        fields["csrfmiddlewaretoken"] = [one.value for one in self._cookies if one.name.startswith("csrf")]
        self.get(address, urlencode(fields, doseq=True).encode())


def new_contest(folder: Path, house_bots: list[str], games_per_version: int) -> Path:
    folder.mkdir()
    (folder / "contest.toml").write_text(f"{house_bots=}\n{games_per_version=}\n")
    with serving(folder):
        return folder


def fill(folder: Path, script: str, **numbers: int) -> None:
    with closing(sqlite3.connect(folder / "server.sqlite3")) as database:
        database.create_function("sha256", 1, lambda token: hashlib.sha256(str(token).encode()).hexdigest())
        quickly = "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000;"
        database.executescript(quickly + script.format(**numbers))


def count(database: Path, rows: str) -> int:
    with closing(sqlite3.connect(database, timeout=60)) as reader:
        return int(reader.execute(f"SELECT count() FROM {rows}").fetchone()[0])


def seconds_for(address: str) -> float:
    began = time.perf_counter()
    with urlopen(address) as reply:
        reply.read()
    return time.perf_counter() - began


def wait_for_ratings(address: str, teams: int) -> None:
    while True:
        with urlopen(f"{address}/api/leaderboard") as reply:
            if sum(row["games"] > 0 for row in json.load(reply)["standings"]) >= teams:
                return
        time.sleep(0.5)


def pages(scratch: Path) -> None:
    small = new_contest(scratch / "small", [], 2)
    large = Path(shutil.copytree(small, scratch / "large"))
    for folder, games in ((small, 100_000), (large, 1_000_000)):
        fill(folder, MAKE_TEAMS + _MAKE_GAMES, teams=TEAMS, games=games)
    with serving(small) as few, serving(large) as many:
        wait_for_ratings(few, TEAMS)
        wait_for_ratings(many, TEAMS)
        paths = {
            "the leaderboard": "/",
            "a team's page": "/teams/{}/",
            "its losses": "/games/?team={}&result=loss",
        }
        for title, path in paths.items():
            times = [
                [seconds_for(one + path.format(team)) for one in (few, many)] for team in range(101, 201)
            ]
            before, after = (1000 * median(column) for column in zip(*times, strict=True))
            print(
                f"{title}: {before:.1f} ms at 100,000 games, {after:.1f} at 1,000,000: {after / before:.2f}x"
            )


def rush(scratch: Path) -> None:
    folder = new_contest(scratch / "rush", EQUAL_BOTS, 10_000)
    fill(folder, MAKE_TEAMS, teams=UPLOADS)
    database, samples = folder / "server.sqlite3", find_game().samples
    with serving(folder) as address, ThreadPoolExecutor(UPLOADS) as teams:
        wait_for_ratings(address, len(EQUAL_BOTS))
        deadline = datetime.now(UTC) + timedelta(seconds=60)
        with open(folder / "contest.toml", "a") as settings:
            settings.write(f"deadline = {deadline.isoformat()}\n")
        before = [seconds_for(f"{address}/") for _ in range(20)]

        def upload(team: int) -> None:
            time.sleep(55 * (team / UPLOADS) ** 0.5)  # more and more of them towards the end
            ContestClient(address, str(101 + team)).submit(find_source(f"sample:random,team={team}", samples))

        games, sent, during = count(database, "ladder_match"), teams.map(upload, range(UPLOADS)), []
        while datetime.now(UTC) < deadline:
            during.append(seconds_for(f"{address}/"))
            time.sleep(0.2)
        games = count(database, "ladder_match") - games
        print(f"{len(list(sent))} uploads were acknowledged, and {games} ladder games ended in that minute")
        print(
            f"the leaderboard took {1000 * median(before):.0f} ms before, and {1000 * median(during):.0f} ms "
            f"meanwhile ({1000 * quantiles(during, n=20)[-1]:.0f} ms at the 95th percentile)"
        )
        while count(database, "submissions_submission WHERE state = 'waiting'"):
            time.sleep(1)
        active = count(database, "submissions_submission WHERE is_active AND team_id > 100")
        print(
            f"{active} were active {(datetime.now(UTC) - deadline).total_seconds():.0f} s after the deadline"
        )


def ladder(scratch: Path) -> None:
    """Race the ladder against a tournament.

    Each has half of the cores. The bots are equal, so that the choice of pairings changes nothing.
    """
    folder, run = new_contest(scratch / "ladder", EQUAL_BOTS, 10_000), scratch / "run"
    jobs = ["--jobs", str(max((os.cpu_count() or 2) // 2, 1))]
    command = [*JUDGER, "tournament", *EQUAL_BOTS, "--games", "1000", "--no-site", "--out", str(run), *jobs]
    with (
        serving(folder, *jobs) as address,
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as tournament,
    ):
        try:
            wait_for_ratings(address, len(EQUAL_BOTS))
            tables = ((folder / "server.sqlite3", "ladder_match"), (run / "run.sqlite", "matches"))
            before = [count(*table) for table in tables]
            time.sleep(60)
            ours, theirs = (count(*table) - earlier for table, earlier in zip(tables, before, strict=True))
        finally:
            tournament.terminate()
    print(f"in 60 s the ladder played {ours} games, and the tournament {theirs}: {ours / theirs:.0%}")


def seconds_of_trial(client: ContestClient, bot: Source) -> float:
    began, version = time.monotonic(), client.submit(bot)
    while (state := client.submission(version["id"])["state"]) == "waiting":
        time.sleep(0.1)
    assert state == "works"
    return time.monotonic() - began


def builds(scratch: Path) -> None:
    """Time a trial with one job, on a busy ladder, just after others have uploaded builds that spin."""
    samples = find_game().samples
    for teams, each in ((1, 8), (8, 1), (5, 4)):
        folder = new_contest(scratch / f"builds-{teams}-{each}", EQUAL_BOTS[:2], 10_000)
        fill(folder, MAKE_TEAMS, teams=teams + 1)
        with serving(folder, "--jobs", "1") as address:
            wait_for_ratings(address, 2)
            for number in range(teams * each):
                (endless := scratch / f"{folder.name}-{number}").mkdir()
                (endless / "bot.toml").write_text(f'build = "while :; do : {number}; done"\nrun = "true"')
                ContestClient(address, str(102 + number % teams)).submit(find_source(str(endless)))
            seconds = seconds_of_trial(ContestClient(address, "101"), find_source("sample:random", samples))
        print(f"behind {each} endless builds from each of {teams} teams, a trial took {seconds:.1f} s")


def newcomers(scratch: Path, others: int = 16) -> None:
    """Count the games that a busy team's new version waits for, when many others have just uploaded."""
    folder = new_contest(scratch / "newcomers", EQUAL_BOTS[:2], 10_000)
    fill(folder, MAKE_TEAMS, teams=others + 1)
    database, samples = folder / "server.sqlite3", find_game().samples
    games_of = (
        "ladder_participation JOIN submissions_submission AS v ON version_id = v.id WHERE team_id = 101"
    )
    with serving(folder, "--jobs", "1") as address:
        leader = ContestClient(address, "101")
        seconds_of_trial(leader, find_source("sample:random", samples))
        while count(database, games_of) < 40:
            time.sleep(0.2)
        for team in range(others):
            ContestClient(address, str(102 + team)).submit(find_source("sample:random", samples))
        seconds_of_trial(leader, find_source("sample:random,version=2", samples))
        before = count(database, "ladder_match")
        while not count(database, f"{games_of} AND number = 2"):
            time.sleep(0.05)
        games = count(database, "ladder_match") - before
    print(f"after {others} other uploads, a new version had played within {games} games")


def practice(scratch: Path, games: int = 15) -> None:
    """Time Python practice games in Chromium, from the key to the drawn replay, while the ladder is busy."""
    from playwright.sync_api import sync_playwright

    folder = new_contest(scratch / "practice", EQUAL_BOTS, 10_000)
    database, beyond = folder / "server.sqlite3", []
    with serving(folder) as address, sync_playwright() as playwright:
        wait_for_ratings(address, len(EQUAL_BOTS))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}/sign-up/")
        for field in ("username", "password1", "password2"):
            page.fill(f"[name={field}]", "benchmarker")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Python").first.click()
        page.locator("#file-tabs button").first.click()
        before = count(database, "ladder_match")
        for number in range(1, games + 1):
            page.keyboard.insert_text(f"# edit {number}\n")  # so that each is saved and built anew
            began = time.monotonic()
            with page.expect_event("framenavigated", lambda one, n=number: f"/practice/{n}/" in one.url):
                page.keyboard.press("Control+Enter")
            page.frame_locator("#replay").locator("#board > *").first.wait_for(state="attached")
            seconds = time.monotonic() - began
            [log] = (folder / "practice").glob(f"{number}.*")
            beyond.append(seconds - load_timeline(log).steps[-1].time)
        rated = count(database, "ladder_match") - before
    print(
        f"a practice game was on the screen {median(beyond):.1f} s after its own length, and at worst "
        f"{max(beyond):.1f} s, in {games} games; {rated} ladder games ended meanwhile"
    )


if __name__ == "__main__":
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as temporary:
        for part in (pages, rush, ladder, builds, newcomers, practice):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(Path(temporary))

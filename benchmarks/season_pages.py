"""Times a season's pages against the same pages of an earlier judger, which gets the same teams and games.

    python -m benchmarks.season_pages FOLDER [--before COMMIT]

FOLDER is what `python -m benchmarks.season --keep FOLDER` left. It is copied, and so stays as it is.
"""

import argparse
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import psutil

from benchmarks.season_record import rows
from benchmarks.server import PASSWORD, Browser, Served, fill

RELEASE = "5c1b86b"
_ROUNDS, _REQUESTS = 9, 8
_PAGES = {
    "": ["/", "/standings", "/teams/101/", "/games/", "/games/?team=101", "/api/leaderboard", "/api/games"],
    "101": ["/", "/teams/101/", "/submissions/", "/rules/"],
    "organiser": ["/organiser/", "/organiser/people/"],
}


def compare(folder: Path, commit: str) -> None:
    """Print the web process's CPU for each page. The two servers take turns, so that both meet one load."""
    fill(folder, "UPDATE accounts_user SET password = (SELECT max(password) FROM accounts_user);")
    source, earlier = _check_out(commit, folder.with_name("source")), folder.with_name("earlier")
    _copy_for(source, folder, earlier)
    with ExitStack() as stack:
        servers = [
            stack.enter_context(closing(one)) for one in (Served(earlier, source=source), Served(folder))
        ]
        print(f"\n| page | for | ms of CPU at {commit} | now | ratio |\n|---|---|---|---|---|")
        for user, paths in _PAGES.items():
            visits = [(server, Browser()) for server in servers]
            for server, browser in visits if user else ():
                browser.post(f"{server.address}/sign-in/", username=user, password=PASSWORD)
            for path in paths:
                times = [[_milliseconds(*visit, path) for visit in visits] for _ in range(_ROUNDS)]
                before, now = map(median, zip(*times, strict=True))
                who = "a team" if user.isdigit() else user or "a visitor"
                print(f"| {path} | {who} | {before:.1f} | {now:.1f} | {now / before:.2f}x |", flush=True)


def _milliseconds(server: Served, browser: Browser, path: str) -> float:
    def used() -> int:  # in nanoseconds, and without the main thread, which serves no page
        threads = [one.id for one in psutil.Process(pid).threads() if one.id != pid]
        return sum(int(Path(f"/proc/{pid}/task/{id}/schedstat").read_text().split()[0]) for id in threads)

    pid = server.process.pid
    began = used()
    for _ in range(_REQUESTS):
        browser.get(server.address + path)
    return (used() - began) / _REQUESTS / 1e6


def _check_out(commit: str, source: Path) -> Path:
    archive = source.with_suffix(".tar")
    subprocess.run(["git", "archive", "-o", archive, commit], cwd=Path(__file__).parents[1], check=True)
    shutil.unpack_archive(archive, source, filter="data")
    return source


def _copy_for(source: Path, folder: Path, earlier: Path) -> None:
    """Make a contest by the judger in `source`, and give it all of the season that its tables can hold."""
    shutil.copytree(folder / "bids", earlier / "bids")
    (earlier / "contest.toml").write_text((folder / "contest.toml").read_text().partition("[events")[0])
    Served(earlier, source=source).close()
    for name in ("bots", "logs", "uploads"):
        shutil.copytree(folder / name, earlier / name, dirs_exist_ok=True)
    tables = rows(earlier / "server.sqlite3", "SELECT name FROM sqlite_master WHERE type = 'table'")
    with closing(sqlite3.connect(earlier / "server.sqlite3")) as database, database:
        database.execute("ATTACH ? AS season", [str(folder / "server.sqlite3")])
        for (table,) in tables:
            if table.startswith(("accounts_", "submissions_", "ladder_")) and table != "ladder_rules":
                columns = ", ".join(f'"{row[1]}"' for row in database.execute(f"PRAGMA table_info({table})"))
                database.execute(f"REPLACE INTO {table} ({columns}) SELECT {columns} FROM season.{table}")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.season_pages", description="Time a season's pages."
    )
    parser.add_argument("folder", type=Path, help="in which a season was kept")
    parser.add_argument("--before", default=RELEASE, help="the commit to time pages against")
    given = parser.parse_args()
    if not (given.folder / "contest").is_dir():
        parser.error(f"{given.folder} holds no season.")
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as scratch:
        compare(shutil.copytree(given.folder / "contest", Path(scratch, "contest")), given.before)


if __name__ == "__main__":
    main()

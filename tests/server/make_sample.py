"""`python -m tests.server.make_sample tests/server/data/contest-N.tar.xz` stores today's server data."""

import os
import shutil
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import chdir, closing
from datetime import UTC, datetime
from pathlib import Path

import tests.server.conftest  # noqa: F401 - it sets Django up
from judger.server.backup import write_backup
from judger.server.in_force import open_contest
from tests.server import support
from tests.server.live import BIDS
from tests.server.test_events import press
from tests.server.test_workshop import Tab


def play():
    shutil.copytree(BIDS, "live/bids", ignore=shutil.ignore_patterns("__pycache__"))
    support.change(game="bids", games_per_version=4)
    open_contest()
    support.run_ladder()
    support.play_a_contest()
    olga, tab = support.organiser(), Tab("ann-login")
    tab.save(f"{tab.text()}# DRAFT-OF-ANN\n")
    olga.post("/organiser/divisions/", {"name": "guests"})
    olga.post("/organiser/divisions/1/", {"team": tab.browser.team.pk})
    support.hold_event("cup", format="knockout")
    press("cup", "reveal")
    support.run_ladder()
    support.schedule("next", at=datetime(2999, 1, 1, tzinfo=UTC), after="cup", division="guests")
    olga.post("/announcements/new", {"text": "NEWS-OF-OLGA"})


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=int(member.mtime), deep=False)


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        with support.using("live"), support.seeded("sample"):
            play()
            write_backup(Path("contest"))
        for file in Path("contest").glob("events/*/*.[cj]s*"):  # the tables say where each log is
            file.write_bytes(file.read_bytes().replace(os.fsencode(f"{scratch}/live"), b"contest"))
        for file in Path("contest").rglob("*.sqlite*"):
            with closing(sqlite3.connect(file)) as database:
                database.execute("VACUUM")
        for file in filter(Path.is_file, Path("contest").rglob("*")):
            content = support.revealed(file.read_bytes())
            for place in (scratch, sys.prefix, sys.base_prefix, BIDS.parents[3]):
                assert os.fsencode(place) not in content, f"{file} names {place}"
        with tarfile.open(out, "w:xz", preset=9) as archive:
            archive.add("contest", filter=without_owner)

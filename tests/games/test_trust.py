"""Only the games that come with judger go unchecked, and not while they are tested."""

import os
import shutil

import pytest

from judger.conformance import checks
from judger.games import built_in_names
from judger.games.watch import BUILT_IN
from judger.match.settings import make_settings
from judger_logic import SHIPPED_GAMES
from judger_logic.diamond.referee import Diamond
from tests.games.folders import NIM_BOT, nim
from tests.support import judger


def test_the_list_of_our_games_is_whole():
    assert list(SHIPPED_GAMES) == built_in_names()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Send(seat, pile)", "Send(seat, self.pile)", "takes text or bytes"),
        ("return self._ask()", "return []", "waits for nothing"),
        ("return self._ask()", "return print('hi') or self._ask()", 'printed "hi"'),
    ],
)
def test_a_game_that_was_copied_in_beside_ours_is_checked(old, new, words):
    shutil.copytree(BUILT_IN, "site/judger_logic")
    nim("site/judger_logic/nim", old, new)
    env = {**os.environ, "PYTHONPATH": os.path.abspath("site")}
    done = judger("match", "--game", "nim", NIM_BOT, NIM_BOT, "--sandbox", "none", env=env, status=1)
    assert "The game nim" in done.stderr and words in done.stderr


def test_the_conformance_test_checks_the_commands_of_ours(monkeypatch):
    every_test = checks._Tests.all
    monkeypatch.setattr(checks._Tests, "all", lambda tests: every_test(tests)[:2])
    monkeypatch.setattr(Diamond, "handle", lambda *_: ["go"])
    report = checks.check_game(make_settings("diamond"))
    assert ["not a command" in check.problem for check in report.checks] == [True, True]

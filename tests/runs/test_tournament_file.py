from pathlib import Path

import pytest

from judger.cli.tournament import CommandOptions
from judger.cli.tournament_file import read_tournament
from judger.errors import CallerError
from tests.runs.runs import digit_bot, digit_game, records
from tests.support import judger_json


def read(text, encoding="utf-8"):
    Path("contest").mkdir(exist_ok=True)
    Path("contest/cup.toml").write_bytes(text.encode(encoding))
    return read_tournament(Path("contest/cup.toml"), CommandOptions)


def test_paths_are_relative_to_the_file_and_flags_win():
    digit_game()
    for name, digit in (("a", 9), ("b", 5)):
        digit_bot(f"contest/entries/{name}", digit)
    read(
        'bots = ["entries/*"]\nlogic = "../digits"\ngames = 50\ngauntlet = true\nout = "final"\nsite = false'
    )
    result = judger_json("tournament", "contest/cup.toml", digit_bot("late", 1), "--games", 2)
    assert records(result) == {"a": (4, 0, 0), "b": (0, 0, 2), "late": (0, 0, 2)}
    assert Path("contest/final/results.json").exists() and not Path("contest/final/site").exists()


def test_a_file_as_windows_saves_it():
    text = 'time-scale = 2\r\npython = "python3"\r\n[options]\r\nrounds = 3\r\n'
    text += '[bots]\r\n"张三" = "z.py"\r\nbase = "sample:random"'
    assert read(text, "utf-8-sig") == {
        "time_scale": 2.0,
        "python": "python3",
        "options": {"rounds": 3},
        "bots": ["张三=contest/z.py", "base=sample:random"],
    }


def test_numbers_may_be_in_quotes_and_bots_may_have_parameters():
    digit_bot("contest/base/easy", 1)
    text = 'game = "DIAMOND"\nformat = "Swiss"\nrounds = "7"\ntime_scale = "0.5"\nhandins = "in.zip"\n'
    text += (
        'dry-run = true\nbaselines = ["base/*,depth=2", "hard=base/easy,depth=9", "sample:search,depth=1"]\n'
    )
    assert read(text + 'options = { opening = "1" }') == {
        "game": "DIAMOND",
        "format": "Swiss",
        "rounds": 7,
        "time_scale": 0.5,
        "handins": "contest/in.zip",
        "dry_run": True,
        "baselines": ["contest/base/easy,depth=2", "hard=contest/base/easy,depth=9", "sample:search,depth=1"],
        "options": {"opening": 1},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gmaes = 4", "`gmaes` is not a key. Did you mean `games`"),
        ("games = 2.5", "`games` must be a whole number"),
        ("games = true", "`games` must be a whole number"),
        ("games = 0", "`games` must be a whole number from 1 to 10000000, not 0"),
        ('opening = "no"', "`opening` must be true or false"),
        ('games = "many"', "`games` must be a whole number"),
        ("time_scale = " + "9" * 400, "`time_scale` has too large a number"),
        (f'options = {{ rounds = "{"9" * 400}" }}', "`options` has too large a number"),
        ("seed = 0x" + "f" * 9000, "`seed` has too large a number"),
        ('[bots]\na = "a.py"\ngames = 4', "with the other keys above it"),
        ("bots = [a.py]", r"not valid TOML: .*line 1"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(CallerError, match=message):
        read(text)

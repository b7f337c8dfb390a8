"""An option is declared once, and every way of giving it follows."""

from pathlib import Path

import pytest

import judger as api
from judger.cli.tournament import CommandOptions, command
from judger.cli.tournament_file import read_tournament
from judger.errors import CallerError
from judger.match.settings import CONDITIONS, LIMITS, Settings, make_settings
from judger.option_kinds import Number, declared
from judger.server.config_text import BadConfig, parse

NUMBERS = {name: kind for name, kind in declared(CommandOptions).items() if isinstance(kind, Number)}


def test_every_field_of_the_settings_is_a_declared_option_with_the_same_default():
    defaults = {kind.field: kind.default for kind in CONDITIONS.values()}
    assert Settings._field_defaults == {"options": {}, "maps": (), **defaults}


@pytest.mark.parametrize("name", NUMBERS)
def test_a_range_holds_for_the_flag_the_keyword_and_the_key(name):
    kind = NUMBERS[name]
    Path("cup.toml").write_text(f"{name} = {kind.most}")
    assert read_tournament(Path("cup.toml"), CommandOptions) == {name: kind.most}
    Path("cup.toml").write_text(f"{name} = {kind.most + 1}")
    for give in (
        lambda: command([kind.flag, str(kind.most + 1)], standalone_mode=False),
        lambda: api.tournament(**{name: kind.most + 1}),
        lambda: read_tournament(Path("cup.toml"), CommandOptions),
    ):
        with pytest.raises(CallerError, match=f"`{name}` must be {kind.expected}, not {kind.most + 1}"):
            give()


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_reaches_the_settings_and_the_contests_file(name):
    most = LIMITS[name].most
    assert make_settings(**{name: most}).values_of(LIMITS)[name] == most
    assert getattr(parse(f"{name} = {most}", "contest.toml"), name) == most
    with pytest.raises(BadConfig, match=name):
        parse(f"{name} = {most + 1}", "contest.toml")

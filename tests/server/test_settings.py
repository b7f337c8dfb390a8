import re
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from judger.errors import CallerError
from judger.server import config, config_text
from judger.server.folder import ContestFolder
from judger.server.in_force import follow_changes, open_contest
from judger.server.ladder.models import Rules
from tests.server.live import BIDS
from tests.server.support import change, organiser, using


def test_the_first_file_and_each_of_its_examples_are_valid():
    text = config_text.first_text()
    with_examples = re.sub(r"(?m)^# (\w+ = |\[events)", r"\1", text)
    assert config_text.parse(text, "").deadline is None
    assert config_text.parse(with_examples, "").model_fields_set == config.Config.model_fields.keys()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("titel = 'x'", "no such setting"),
        ("deadline = 2030-03-01T18:00:00", "its zone"),
        ("deadline = 2030-03-01", "its zone"),
        ("opens = 2031-01-01T00:00:00Z\ndeadline = 2030-01-01T00:00:00Z", "after the contest opens"),
        ("deadline = 9999-12-31T23:59:59-05:00", "less than"),
        ("sandbox = 'none'", "strangers' code"),
        ("upload_mb = 0", "`upload_mb`"),
        (f"memory = {'9' * 5000}", "memory|valid TOML"),
        ("time_scale = nan", "`time_scale`"),
        ("address = 'https://example.org/my bots'", "its path"),
        ("address = 'https://[oh'", "`address`"),
        ("title = 'a'\ntitle = 'b'", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(text, problem):
    with pytest.raises(CallerError, match=problem):
        config_text.parse(text, "contest.toml")


def test_a_file_as_people_save_it_is_read_and_edited():
    folder = ContestFolder(Path())
    folder.config_file.write_bytes(
        '\ufefftitle = "Zoë" # mine\r\nteam_size = "2"\r\n[options]\r\nluck = 3'.encode()
    )
    folder.change_config({"deadline": (deadline := datetime(2030, 1, 1, tzinfo=UTC))})
    assert (folder.config.title, folder.config.team_size, folder.config.deadline) == ("Zoë", 2, deadline)
    assert folder.config.options == {"luck": 3}
    assert "# mine" in folder.config_file.read_text()


def saved(browser, page, **values):
    """Sends the form as a browser would."""
    form = dict(re.findall(r'<input [^>]*name="([\w-]+)" value="([^"]*)"', page))
    return browser.post("/organiser/settings/", form | {"public": "on", "sign_up": "open"} | values)


def test_the_organisers_form_edits_the_file_and_keeps_its_comments(contest):
    olga = organiser()
    page = olga.get("/organiser/settings/").text
    contest.change_config({"team_size": 7})
    assert saved(olga, page, title='A "cup"', deadline="2030-03-01T18:00:00+01:00").status_code == 302
    assert (contest.config.title, contest.config.team_size) == ('A "cup"', 7)
    assert "this moment.\ndeadline = 2030-03-01T18:00:00+01:00\n" in contest.config_file.read_text()
    assert 'datetime="2030-03-01T17:00:00+00:00"' in olga.get("/").text
    assert "less than or equal to 256" in saved(olga, page, title="No", upload_mb=999).text
    assert saved(olga, olga.get("/organiser/settings/").text, deadline="").status_code == 302
    assert (contest.config.title, contest.config.deadline) == ('A "cup"', None)


def test_a_mistake_made_while_it_runs_leaves_the_settings_in_force(contest):
    contest.change_config({"title": "Cup"})
    assert contest.config.title == "Cup"
    contest.config_file.write_text("title = ")
    page = organiser().get("/organiser/").text
    assert "Cup" in page
    assert "not valid TOML" in page
    contest.config_file.write_text("")
    assert contest.config.title == "Cup"


@pytest.mark.parametrize("text", [b"title = ", b"", b"titel = 'Cup'", "title = 'é'".encode("utf-16"), None])
def test_the_last_good_settings_outlast_a_restart(contest, database_url, text):
    change(deadline=datetime(2030, 1, 1, tzinfo=UTC), options={"luck": 3})
    open_contest()
    before = contest.config, Rules.current()
    contest.config_file.unlink() if text is None else contest.config_file.write_bytes(text)
    with using(contest.path, database_url) as again:
        open_contest()
        assert (again.config, Rules.current()) == before
        assert [notice.is_mistake for notice in again.config_notices] == [True]
        olga = organiser()
        assert saved(olga, olga.get("/organiser/settings/").text, title="No").status_code == 200


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"game": "nosuchgame", "seats": 3}, "There is no game"),
        ({"game": "miracle"}, "no option `luck`"),
        ({"game": None}, "No game is named"),
        ({"game": "broken"}, "ZeroDivisionError"),
        ({"game": "misdeclared"}, "NameError"),
        ({"logic": "nothing.py"}, "Give only one"),
        ({"house_bots": ["nothing.py"]}, "no file or folder nothing.py"),
        ({"house_bots": ["a=sample:random", "A=sample:starter"]}, "another team's name"),
        ({"python": "venv/bin/python"}, "is not a Python"),
        ({"options": {"lcuk": 3}}, "no option `lcuk`"),
        ({"opening": True}, "no option `opening`"),
        ({"seats": 9}, "not 9"),
    ],
)
def test_a_setting_that_fails_its_check_is_named_and_holds_back_no_other(contest, mistake, cause):
    (contest.path / "broken").mkdir()
    (contest.path / "broken" / "referee.py").write_text("1 / 0")
    (shutil.copytree(BIDS, contest.path / "misdeclared") / "messages.py").write_text("MESSAGES = Mesages()")
    change(options={"luck": 3})
    game, before = open_contest(), contest.config
    change(**mistake, time_scale=2)
    for act in (lambda: follow_changes(game), open_contest):
        act()
        assert ContestFolder(contest.path).config == before.model_copy(update={"time_scale": 2})
        assert (Rules.current().game, Rules.current().settings().time_scale) == (game, 2)
        [notice] = contest.config_notices
        assert notice.is_mistake
        assert cause in notice.text
    change(**before.values(list(mistake)))
    follow_changes(game)
    assert not contest.config_notices


def test_it_is_said_which_changes_wait_for_a_restart(contest):
    game = open_contest()
    change(seats=3, python=sys.executable, address="https://bots.example.org", house_bots=[])
    follow_changes(game)
    assert (Rules.current().seats, Rules.current().settings().python) == (3, None)
    [notice] = contest.config_notices
    assert not notice.is_mistake
    assert "`python`, `house_bots`, `address` waits" in notice.text
    change(game=str(shutil.copytree(BIDS, Path("other").absolute())), seats=2)
    follow_changes(game)
    assert Rules.current().seats == 3
    assert "`game`, `seats`" in contest.config_notices[0].text
    open_contest()
    assert (contest.config, contest.config_notices) == (contest.wanted, [])
    assert (Rules.current().seats, Rules.current().settings().python) == (2, sys.executable)

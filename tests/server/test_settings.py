import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from judger.errors import CallerError
from judger.server import config
from judger.server.folder import ContestFolder
from tests.server.support import organiser


def test_the_first_file_and_each_of_its_examples_are_valid():
    text = config.first_text()
    with_examples = re.sub(r"(?m)^# (\w+ = )", r"\1", text)
    assert config.parse(text, "").deadline is None
    assert config.parse(with_examples, "").model_fields_set == config.Config.model_fields.keys()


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
        ("address = 'https://example.org/bots'", "no path"),
        ("address = 'https://[oh'", "`address`"),
        ("title = 'a'\ntitle = 'b'", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(text, problem):
    with pytest.raises(CallerError, match=problem):
        config.parse(text, "contest.toml")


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

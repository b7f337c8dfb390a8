"""Rosters, through the organiser's pages: what the preview shows, and that exactly this is applied."""

import csv
import io
import re
from base64 import b64decode
from html.parser import HTMLParser

import pytest

from judger.server.accounts.models import Team, User
from tests.server.live import bot
from tests.server.support import change, organiser, person, upload
from tests.server.test_accounts import members, set_password, sign_in, sign_up

pytestmark = pytest.mark.usefixtures("contest")


class Preview(HTMLParser):
    """The page after an upload, whose form is sent back as a browser would send it."""

    def __init__(self, roster):
        super().__init__()
        self.browser = organiser()
        self.send({"roster": io.BytesIO(roster.encode() if isinstance(roster, str) else roster)})

    def send(self, form):
        self.text, self.form, self.names = self.browser.post("/organiser/roster/", form).text, {}, {}
        self.fingerprint = None
        self.feed(self.text)
        return self

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self.select = self.names[given.get("aria-label")] = given["name"]
        elif tag == "option" and "selected" in given:
            self.form[self.select] = given["value"]
        elif tag == "input" and (given["type"] != "checkbox" or "checked" in given):
            self.form[given["name"]] = given.get("value", "on")
        elif given.get("name") == "apply":
            self.fingerprint = given["value"]

    def choose(self, groups=(), **fields):
        return self.send(self.form | fields | {self.names[name]: groups[name] for name in groups})

    def apply(self, **fields):
        """Return the links by user name, or None if it was not applied."""
        assert self.fingerprint, re.findall('role="alert".*', self.text)
        self.send(self.form | fields | {"apply": self.fingerprint})
        if not (found := re.search('base64,([^"]*)', self.text)):
            return None
        self.rows = list(csv.DictReader(io.StringIO(b64decode(found[1]).decode("utf-8-sig"))))
        return {row["username"]: row["link"] for row in self.rows}


def accounts():
    people = User.objects.filter(is_organiser=False).order_by("key")
    return list(people.values_list("username", "team__name", "platform_id"))


PLATFORMS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2 (77)\n"
        '    Points Possible,,,,,10\n"Li, Zoë",7,S1,zl,A,\n',
        ("zl", None, "7"),
    ),
    "Canvas's groups": (
        'name,canvas_user_id,user_id,login_id,sections,group_name\n"Li, Zoë",7,S1,zl,A,"Li, Wu"\n',
        ("zl", "Li, Wu", "7"),
    ),
    "Moodle": (
        '"First name","Last name","Email address",Groups\nZoë,Li,zl@example.org,"Team 3"\n',
        ("zl@example.org", "Team 3", ""),
    ),
    "Brightspace": (
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#zl,Li,Zoë,#\n",
        ("zl", None, "007"),
    ),
    "GitHub Classroom": (
        'identifier,github_username,github_id,name\nzl,zoe,7.0,"Zoë Li"\n',
        ("zl", None, "7"),
    ),
}


@pytest.mark.parametrize(("roster", "account"), PLATFORMS.values(), ids=PLATFORMS)
def test_each_platforms_export_is_read_also_after_a_spreadsheet_saved_it(roster, account):
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows([["Autumn, 2030"], [], *csv.reader(io.StringIO(roster))])
    for content in (roster.encode("utf-8-sig"), saved.getvalue().encode("cp1252")):
        preview = Preview(content)
        assert accounts() == []
        assert ("Points Possible" in preview.text) == ("Points Possible" in roster)
        preview.apply()
        assert accounts() == [account]
        User.objects.filter(is_organiser=False).delete()
        Team.objects.of_people().delete()


@pytest.mark.parametrize(
    "roster",
    [
        "username,team\nann,=Äpfel\namy,=äpfel\nbob,\n",
        '\ufeffFirst name;Email address;Group\r\nA;ann;"=Äpfel"\r\n;;\r\nA; amy ;=Äpfel\r\nB;bob\r\n\r\n',
        "sep=;\nAutumn, group 2;\n\nlogin_id;group_name\nann;=Äpfel\namy;=Äpfel\nbob;\n",
        "Team\tUser Name\r=Äpfel\tann\r=Äpfel\tamy\r\tbob",
    ],
)
def test_a_roster_gives_links_that_work_once(roster):
    first = (preview := Preview(roster)).apply()
    teams = [(row["username"], row["team"]) for row in preview.rows]
    assert teams == [("ann", "'=Äpfel"), ("amy", "'=Äpfel"), ("bob", "")]
    assert sign_in("ann") == 200
    assert set_password(first["ann"])
    assert not set_password(first["ann"], "another password")
    assert sign_in("ann") == 302
    assert Preview(roster).choose(renews_links="").apply()["amy"] == "keeps the earlier link"
    assert set_password(first["amy"])
    second = Preview(roster).apply()
    assert second["ann"] == "has an account already"
    assert (set_password(first["bob"]), set_password(second["bob"])) == (False, True)


def test_the_organiser_says_which_groups_are_teams():
    preview = Preview('Email address,Groups\nann,"Lab A, Team 3"\nbob,"Team 4, Lab A"\ncy,Lab A\n')
    assert ("ann is in Lab A and Team 3" in preview.text, preview.fingerprint) == (True, None)
    preview.choose({"Lab A": "none"}).apply()
    assert accounts() == [("ann", "Team 3", ""), ("bob", "Team 4", ""), ("cy", None, "")]


def test_the_organiser_names_the_columns_of_a_file_with_other_headings_or_none():
    preview = Preview("Gruppe;Kennung\nRot;ann\n")
    assert ("Choose the column" in preview.text, preview.fingerprint) == (True, None)
    preview.choose(user_column=1, group_column=0).apply()
    Preview("bob,Bees\ncy,Bees\n").choose(heading_line=0, user_column=0, group_column=1).apply()
    assert (members("Rot"), members("Bees")) == (["ann"], ["bob", "cy"])


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("b o b,", "only letters"),
        (",Bees", "no user name"),
        ("bob,Ants, Bees and Co", "more cells"),
        ("ANN,", "listed twice"),
        ("2.03E+11,", "rounded"),
    ],
)
def test_a_row_that_is_skipped_is_shown_with_its_line(row, reason):
    preview = Preview(f"\n\nusername,team\nann\n{row}\n")
    assert re.search(f'id="skipped".*>5</td>.*{reason}', preview.text, re.DOTALL)
    assert list(preview.apply()) == ["ann"]


@pytest.mark.parametrize(
    ("roster", "problem"),
    [
        (b"username,team\nann,sample:random\n", "is taken"),
        (b"username,team\nann,Red\nANN,Blue\n", "only one of them"),
        (b"username,id\nann,1\nann,2\n", "different ids"),
        (b"username,team\na,Red\nb,Red\nc,Red\nd,Red\ne,Red\n", "would have 5 members"),
        (b'username,note\nann,"open\nbob,\n', "Line 2 is not CSV"),
        ("username\nann\nzoë\n".encode("cp1252"), "Line 3 is not in UTF-8"),
        ("username\nann\n".encode("utf-16"), "UTF-8"),
        (b"username\n", "No row has"),
        (b" \n", "is empty"),
        (b"username\n" + b"a\n" * 5001, "at most 5,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_roster_with_a_problem_cannot_be_applied(roster, problem):
    preview = Preview(roster)
    assert (problem in preview.text, preview.fingerprint) == (True, None)
    preview.choose(apply="anyway")
    assert accounts() == []


def test_a_rosters_team_joins_a_strangers_only_when_the_organiser_says_so():
    person("eve", "team 1")
    preview = Preview(roster := "username,team\nann,Team 1\n")
    assert ("team 1 now has eve" in preview.text, preview.fingerprint) == (True, None)
    preview.choose({"Team 1": "new"}).apply()
    Preview(roster + "amy,Team 1\n").apply()
    assert (members("team 1"), members("Team 1 (2)")) == (["eve"], ["amy", "ann"])
    person("bob", "Bees")
    Preview("username,team\nbea,bees\n").choose({"bees": "existing"}).apply()
    assert members("Bees") == ["bea", "bob"]


def test_someone_who_signed_up_under_a_listed_name_is_moved_only_when_the_organiser_says_so():
    sign_up("ann", team_name="Mine")
    Preview(roster := "username,team\nann,Red\namy,Red\n").apply()
    assert members("Red") == ["amy"]
    Preview(roster).choose(trusts_sign_ups="on").apply()
    assert members("Red") == ["amy", "ann"]
    assert not Team.objects.filter(name="Mine").exists()


def test_a_corrected_roster_swaps_members_of_full_teams():
    change(team_size=2)
    links = Preview("email,team\nann,Red\no'hara@example.org,Red\nbob,Blue\nbea,Blue\n").apply()
    set_password(links["ann"])
    upload(person("ann"), bot(1))
    code = Team.objects.get(name="Red").join_code
    preview = Preview("email,team\nann,Blue\no'hara@example.org,Red\nbob,Red\nbea,Blue\n")
    assert "moves from" not in preview.choose(moves_people="").text
    assert "moves from Red to Blue" in preview.choose(moves_people="on").text
    preview.apply()
    assert (members("Red"), members("Blue")) == (["bob", "o'hara@example.org"], ["ann", "bea"])
    assert Team.objects.get(name="Red").join_code != code


def test_a_team_that_a_roster_empties_keeps_its_uploads_and_can_come_back():
    Preview("username,team\nann,Red\n").apply()
    upload(ann := person("ann"), bot(1))
    preview = Preview("username,team\nann,Blue\n")
    assert "Red is left with no members, so it stops competing" in preview.text
    preview.apply()
    assert (ann.team.competes, ann.team.submissions.count()) == (False, 1)
    Preview("username,team\nann,Red\n").choose({"Red": "existing"}).apply()
    assert ann.team.competes


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda: person("eve", "blue"),
        lambda: person("eve", "Red"),
        lambda: sign_up("bob"),
        lambda: change(team_size=1),
    ],
)
def test_nothing_is_applied_if_it_would_differ_from_the_preview(meanwhile):
    Preview("username,team\nann,Red\n").apply()
    preview = Preview("username,team\nann,Red\namy,Red\nbob,Blue\n")
    meanwhile()
    before = accounts()
    assert (preview.apply(), accounts()) == (None, before)
    assert "was not applied" in preview.text


def test_a_choice_is_previewed_before_it_is_applied_and_a_preview_applies_once():
    preview = Preview("username,team\nann,Red\n")
    assert (preview.apply(group_column=""), accounts()) == (None, [])
    form = preview.choose(group_column=1).form | {"apply": preview.fingerprint}
    link = preview.apply()["ann"]
    assert "stays in Red" in preview.send(form).text
    assert set_password(link)

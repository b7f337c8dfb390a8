"""After the events: marks in a gradebook, the source of the entrants, and the season as a static site."""

import io
import re
import shutil
import zipfile
from base64 import b64decode
from html import unescape
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.utils import override_script_prefix, override_settings
from playwright.sync_api import expect

from judger.errors import CallerError
from judger.runs.grading import marks_of_run
from judger.runs.results import open_run
from judger.server.accounts.models import Team, User
from judger.server.afterwards.archive import write_archive
from judger.server.afterwards.marks import marks_of_people
from judger.server.events.reveal import reveal
from judger.server.events.schedule import current, play_again
from judger.server.submissions.models import Submission
from tests.server.live import bot
from tests.server.support import assistant, change, hold_event, organiser, person, revealed, run_ladder, tried
from tests.support import judger

pytest_plugins = ["tests.browser"]

CANVAS = (
    "Student,ID,Section,Bots (7)\r\n  Points Possible,,,100\r\nAnn é,11,A,{}\r\nBob,12,A,{}\r\nZed,13,A,\r\n"
)
MOODLE = "Identifier,Name,Login,Grade,Maximum Grade\nParticipant 12,Ann,ANN-login,{},100\n"


def marks_in(key):
    with open_run(current(key).run) as run:
        return {name: mark.value for name, mark in marks_of_run(run, key).items()}


def gradebook(text, **choices):
    """Returns the page's words, and the file that it offers, if any."""
    browser, file = organiser(), SimpleUploadedFile("g.csv", text.encode("cp1252"))
    page = browser.post("/organiser/gradebook/", {"gradebook": file}).text
    if choices:
        signed = re.search(r'name="file" value="(.*?)"', page)[1]
        page = browser.post("/organiser/gradebook/", {"file": signed, **choices}).text
    found = re.search(r'base64,(.*?)"', page)
    return unescape(page), found and b64decode(found[1]).decode("cp1252")


def give_ids():
    for name, id in (("ann-login", "11"), ("bob-login", "12")):
        User.objects.filter(username=name).update(platform_id=id)


def test_canvas_is_matched_by_id_and_moodle_never_by_another_number(played):
    page, file = gradebook(CANVAS.format("", ""))
    assert not file and "Add the same file as a roster" in page
    give_ids()
    person("cat", "Cats")
    ants, bees = (f"{marks_in('final')[name]:.2f}" for name in ("Ants", "Bees"))
    page, file = gradebook(CANVAS.format("", ""))
    assert ants != bees and file == CANVAS.format(ants, bees)
    assert "<li>Zed (13)</li>" in page and "<li>cat</li>" in page
    page, file = gradebook(MOODLE.format(""))
    assert not file and "list of participants lacks the numbers" in page
    weight = {f"weight-{current('final').pk}": 1}
    page, file = gradebook(MOODLE.format(""), names=2, **weight)
    assert file == MOODLE.format(ants) and "matched by user name, in Login" in page
    assert "Nobody matches by user name, in Name" in gradebook(MOODLE.format(""), names=1, **weight)[0]
    User.objects.filter(username="bob-login").update(platform_id="Participant 12")
    assert gradebook(MOODLE.format(""))[1] == MOODLE.format(bees)
    assert "maximum with “Maximum”" in gradebook(CANVAS.replace("100", ""))[0]
    assert "neither Canvas's" in gradebook("a,b\n1,2\n")[0]


def test_the_pages_keep_to_their_path_and_shut_assistants_out(played):
    reveal(current("final"), 1)
    olga, asha = organiser(), assistant()
    pages = ["/organiser/gradebook/", "/organiser/events/final/sources/"]
    for address in (*pages, "/organiser/events/final/sources.zip"):
        assert asha.get(address).status_code == asha.post(address).status_code == 403
    with override_script_prefix("/ai-2027/"), override_settings(STATIC_URL="/ai-2027/static/"):
        links = [re.findall(r'(?:href|action|src)="(/.*?)"', olga.get(one).text) for one in pages]
        write_archive(Path("out"))
    assert "/ai-2027/organiser/events/final/sources/order" in links[1]
    assert all(link.startswith("/ai-2027/") for some in links for link in some)
    assert not re.search(rb'ai-2027|(href|src)="/', everything_in("out"))


def test_a_fault_is_never_a_zero(played):
    def values():
        marks = marks_of_people({current("final"): 1}, absent_as_zero=True, by_present_teams=False)
        return {user.username: mark.value for user, mark in marks.items()}

    person("cat", "Cats")
    assert values()["cat"] == 0 and values()["ann-login"] == marks_in("final")["Ants"]
    Submission.objects.filter(state="failed").update(state="held")
    Team.objects.filter(name="Bees").update(is_disqualified=True)
    assert values() == {"ann-login": None, "bob-login": None, "cat": 0}


@pytest.mark.slow
def test_each_event_counts_for_the_team_of_its_time(played):
    give_ids()
    person("abe", "Ants")
    User.objects.filter(username="ann-login").update(team=Team.objects.get(name="Bees"))
    play_again(current("final"))
    hold_event("second", house="entrants")
    first, second = marks_in("final"), marks_in("second")
    weights = {f"weight-{current('final').pk}": 30, f"weight-{current('second').pk}": 70}
    ann, bob = (f"{(30 * first[team] + 70 * second['Bees']) / 100:.2f}" for team in ("Ants", "Bees"))
    page, file = gradebook(CANVAS.format("", ""), **weights)
    assert ann != bob and file == CANVAS.format(ann, bob)
    assert "final: was in Ants then" in page
    assert gradebook(CANVAS.format("", ""), by_present_teams=True, **weights)[1] == CANVAS.format(bob, bob)
    assert "\nann-login,Ants," in organiser().get("/organiser/events/final/marks.csv").getvalue().decode()


@pytest.mark.slow
def test_the_ladder_process_packs_the_versions_that_played(played):
    for name, bid in (("Cats", "int(card[-6:])"), ("Dogs", "int(card.decode()[-6:]) + 0")):
        tried(person(name.lower(), name), bot(bid, name))
    hold_event("second")
    tried(person("ann-login"), bot(7, "LATER"))
    browser, address = organiser(), "/organiser/events/second/sources"
    assert "are playing their games" in browser.post(f"{address}/order", follow=True).text
    run_ladder()
    assert re.search("(Cats and Dogs|Dogs and Cats), in 6 of 6 games", browser.get(f"{address}/").text)
    with zipfile.ZipFile(io.BytesIO(browser.get(f"{address}.zip").getvalue())) as archive:
        assert archive.read("entrants/Ants/main.py") == bot(6, "ANN")
        assert sum(name.startswith("entrants/") for name in archive.namelist()) == 4
    assert person("ann-login").get(f"{address}.zip").status_code == 403
    shutil.rmtree(current("second").run / "bots" / Submission.objects.get(team__name="Cats").hash)
    browser.post(f"{address}/order")
    run_ladder()
    assert "The copy of Cats" in browser.get(f"{address}/").text


def everything_in(folder):
    return b"".join(revealed(file.read_bytes()) for file in Path(folder).rglob("*") if file.is_file())


def test_an_archive_touches_only_its_own_files(played):
    out = Path("out")
    reveal(current("final"), 1)
    assert write_archive(out) == []
    (out / "CNAME").write_text("mine")
    reveal(current("final"), 0)
    assert write_archive(out) == ["final"]
    assert {file.name for file in out.iterdir()} == {".judger-archive", "CNAME", "index.html", "style.css"}
    reveal(current("final"), 1)
    (page := out / "events/final/index.html").parent.mkdir(parents=True)
    page.write_text("mine")
    for folder, words in (
        (out, "not the archive's own"),
        (page.parent, "other files"),
        (played.path / "x", "inside"),
    ):
        with pytest.raises(CallerError, match=words):
            write_archive(folder)
    assert page.read_text() == (out / "CNAME").read_text() == "mine"
    change(public=False)
    with pytest.raises(CallerError, match="even_if_private"):
        write_archive(Path("new"))


@pytest.mark.slow
def test_an_archive_opens_from_a_folder_and_keeps_the_secrets(monkeypatch, played, request):
    Team.objects.filter(name="Ants").update(name="<i>Ants")
    cup = hold_event("cup", name="The cup", format="knockout", house="entrants")
    reveal(cup, cup.rounds)
    assert "final is left out" in judger("archive", played.path, "a b/out").stdout
    content = everything_in("a b/out")
    with open_run(cup.run) as run:
        seeds = [str(seed) for seed in (cup.seed, *(game.result["seed"] for game in run.games()))]
    for secret in ("final</", "-login", "-OF-ANN", "-OF-BOB", "CARD-OF", str(played.path), *seeds):
        assert secret.encode() not in content.replace(b"The final</", b"")
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop running
    page = request.getfixturevalue("page")
    page.goto(Path("a b/out/index.html").resolve().as_uri())
    expect(page.locator("table").first).to_contain_text("<i>Ants")
    page.get_by_role("link", name="The cup").click()
    expect(page.locator(".tree .meeting")).to_have_count(3)
    assert page.locator(".tree").evaluate("tree => getComputedStyle(tree).display") == "flex"
    page.get_by_role("link", name="Every game and replay").click()
    page.locator("a[href^='bot-']").first.click()
    page.locator("a[href^='replay.html']").first.click()
    expect(page.locator("body")).to_contain_text("all have bid")

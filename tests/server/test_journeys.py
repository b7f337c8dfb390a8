"""People's whole journeys, in Chromium, against a real `judger serve`."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.browser import UPRIGHT, ZONE, fits_its_width, held_by
from tests.server.live import BIDS, Server, bot
from tests.support import judger

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.slow


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def downloaded(page, click, name):
    with page.expect_download() as download:
        click(page, name)
    download.value.save_as(path := Path(download.value.suggested_filename))
    return path


def choose_password(page, button, **fields):
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    for field in page.locator("[type=password]").all():
        field.fill("correct horse")
    press(page, button)


def submit(page, file):
    go(page, "Submit")
    page.get_by_label("Your bot").set_input_files(file)
    press(page, "Upload")


def source(content):
    return {"name": "main.py", "mimeType": "text/plain", "buffer": content}


def test_a_contest_from_its_first_minute_to_its_final(new_page, database_url, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("config").absolute()))
    olga, ann, bob, watcher = new_page(), new_page(viewport=UPRIGHT), new_page(), new_page()
    with Server("contest", "--game", BIDS, "--jobs", 1) as server:
        # The organiser sets it up, with a deadline by her own clock.
        olga.goto(server.organiser_link)
        choose_password(olga, "Create it", username="olga")
        go(olga, "Settings")
        tomorrow = (datetime.now(ZoneInfo(ZONE)) + timedelta(days=1)).replace(
            hour=18, minute=0, second=0, microsecond=0
        )
        olga.get_by_label("Title").fill("Autumn Cup")
        olga.get_by_label("Deadline").fill(f"{tomorrow:%Y-%m-%dT%H:%M}")
        olga.get_by_label("Games for each version").fill("6")
        olga.get_by_label("Upload size").fill("1")
        press(olga, "Save")
        expect(olga.get_by_label("Deadline")).to_have_value(f"{tomorrow:%Y-%m-%dT%H:%M}")
        assert datetime.fromisoformat(server.get("/api/contest")["deadline"]) == tomorrow
        watcher.goto(server.address)
        expect(watcher.locator("time")).to_contain_text("18:00:00 GMT+5:45")

        # Ann signs up on her phone, and uploads the starter, then a mistake, then a better bot.
        ann.goto(server.address)
        go(ann, "Sign up")
        choose_password(ann, "Sign up", username="ann", team_name="<Ants>")
        go(ann, "Rules")
        submit(ann, downloaded(ann, go, "Download the Python starter"))
        expect(ann.locator("#version")).to_contain_text("plays on the ladder")
        submit(ann, source(bytes(2**20 + 1)))
        assert (
            ann.get_by_label("Your bot").evaluate("input => input.validationMessage") == "The limit is 1 MB."
        )
        submit(ann, source(bot(1, first="1 / 0")))
        expect(ann.locator("#version pre")).to_contain_text("ZeroDivisionError")
        submit(ann, source(bot(50, "ANN")))
        expect(ann.locator("#version")).to_contain_text("plays on the ladder")
        expect(watcher.locator("tr", has_text="<Ants>")).to_contain_text("v3")

        # Bob comes by the roster, and submits from a terminal.
        go(olga, "People")
        go(olga, "Add a roster")
        olga.get_by_label("Roster").set_input_files(source(b"email,team\nbob@example.org,Bees\n"))
        press(olga, "Preview")
        expect(olga.locator("#accounts")).to_contain_text("joins Bees")
        press(olga, "Apply the roster")
        links = downloaded(olga, go, "Download the links").read_text()
        bob.goto(re.search(r"http\S+", links)[0])
        choose_password(bob, "Choose your password")
        go(bob, "Account")
        press(bob, "Make a token")
        Path("bees.py").write_bytes(bot(30, "BOB"))
        judger("submit", "bees.py", "--server", server.address, "--token", bob.locator("#token").inner_text())

        # Ann challenges him, watches her side, and goes back to her first version.
        go(ann, "Leaderboard")
        go(ann, "Bees")
        press(ann, "Challenge")
        expect(ann.locator("tr", has_text="unrated").first).to_contain_text(re.compile("Bees v1"))
        go(ann, "All games")
        ann.get_by_label("Rival").select_option(label="Bees")
        ann.get_by_label("Result").select_option("win")
        press(ann, "Show")
        assert "wins" in judger("replay", downloaded(ann, go, "Log")).stdout
        go(ann, "Watch")
        ann.locator("#actions li").first.wait_for()
        assert re.findall("PRINT-OF-...", str(held_by(ann.content()))) == ["PRINT-OF-ANN"]
        ann.go_back()
        go(ann, "Submit")
        press(ann, "Make active")
        expect(ann.get_by_role("status")).to_have_text("v1 is your active version.")

        # The deadline passes, and the final stays hidden until it is revealed.
        olga.goto(f"{server.address}/organiser/settings/")
        olga.wait_for_timeout(1000)  # so that the whole second below is after Ann's choice
        now = f"{datetime.now(ZoneInfo(ZONE)):%Y-%m-%dT%H:%M:%S}"
        olga.get_by_label("Deadline").fill(now.removesuffix(":00"))  # as the browser writes it
        press(olga, "Save")
        olga.goto(f"{server.address}/organiser/events/")
        go(olga, "New event")
        olga.get_by_label("Name").fill("Final")
        olga.get_by_label("Games").fill("4")
        press(olga, "Save")
        expect(olga.locator("#events .tag")).to_contain_text("hidden")
        bob.goto(f"{server.address}/events/final/")
        expect(bob.locator("main")).to_contain_text("Nothing is revealed")
        press(olga, "Reveal all")
        assert "Bees" in downloaded(olga, go, "Download marks").read_text()
        expect(bob.locator("tbody tr").first).to_contain_text("Bees")
        assert downloaded(bob, go, "Feedback").stat().st_size
        go(bob, "Every game and replay")
        expect(bob.locator("body")).to_contain_text("<Ants>")

        for name in ("Leaderboard", "Games", "Rules", "Events", "My team", "Submit", "Account"):
            go(ann, name)
            ann.wait_for_load_state()
            assert fits_its_width(ann), name
        watcher.goto(f"{server.address}/api/docs")
        expect(watcher.locator("#swagger-ui")).to_contain_text("/api/submissions")

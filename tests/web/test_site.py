"""A tournament's static site."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judger.bots.gather import PAGE_MARKER
from judger.runs.results import open_run
from judger.web import site as site_module
from judger.web import site_games
from judger.web.payload import EVERYONE, pack_for
from judger.web.site import write_site
from tests.browser import fits_its_width, played, unpacked
from tests.support import BOTS, judger, judger_json

pytest_plugins = ["tests.browser"]

NAME = "<b>&amp;"
LEAKY = """
import sys, wire
state = wire.first_round()
print("SECRET_PRINT", file=sys.stderr)
print('@judger {"note":"SECRET_NOTE"}\\n@judger {"mark":[0,0,0],"label":"SECRET_MARK"}', file=sys.stderr)
wire.send(b"SECRET_REFUSED")
wire.act(wire.read(), "endround", plan="SECRET_KEY")
if wire.read()["camp"]:
    raise ValueError("SECRET_TRACEBACK")
print("SECRET_STDOUT", flush=True)
wire.read()
"""
SECRETS = {
    f"SECRET_{kind}"
    for kind in ("PRINT", "NOTE", "MARK", "REFUSED", "KEY", "TRACEBACK", "STDOUT", "COMPILER")
}


def tournament(home, *bots):
    return judger_json("tournament", *bots, "--games", 2, "--out", "run", cwd=home)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("contest")
    shutil.copy(BOTS / "wire.py", home)
    (home / "leaky.py").write_text(LEAKY)
    (home / "broken").mkdir()
    (home / "broken" / "bot.toml").write_text('build = "sh build.sh"\nrun = "./main"\n')
    (home / "broken" / "build.sh").write_text("echo SECRET_COMPILER; exit 1\n")
    return home, tournament(home, f"{NAME}=leaky.py", "sample:rush", "sample:idle", "broken")


@pytest.fixture
def run(original, tmp_path):
    shutil.copytree(original[0], tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("site"))
    return tmp_path / "run"


def contents(site):
    """All that a visitor could read, with the data files unpacked."""
    texts = [file.read_text() for file in site.rglob("*") if file.is_file()]
    packed = [found[1] for text in texts if (found := re.match(r'openMatch\("(.*)"', text))]
    return "\n".join(texts + [json.dumps(unpacked(data)) for data in packed])


def secrets_in(site):
    return set(re.findall("SECRET_[A-Z]+", contents(site)))


def data_files(site):
    return {file.name: file.read_bytes() for file in (site / "games").iterdir()}


def test_secrets_are_shown_only_on_request_and_go_again(run, original):
    with open_run(run) as opened:
        seeds = [str(game.result["seed"]) for game in opened.games()] + [str(opened.seed)]
    public = contents(write_site(run))
    assert not [text for text in ("SECRET", str(run.parent), str(original[0]), *seeds) if text in public]
    assert "private" in judger("report", run, "--private").stdout
    assert secrets_in(run / "site") == SECRETS
    assert secrets_in(write_site(run)) == set()


def test_chat_is_a_secret_but_moves_are_not(tmp_path):
    Path("chatty.py").write_text(
        "import os, sys\n"
        "for line in (b'CS_CHAT \"my SECRET plan\"', b'CS_NICK \"SECRET\"', b'CS_PRO 9', b'CS_ABD'):\n"
        "    os.write(1, len(line).to_bytes(4, 'big') + line)\n"
        "sys.stdin.read()\n"
    )
    timeline = played(tmp_path, "--game", "netroboter", "--option", "rounds=1", "chatty.py")
    assert sum("SECRET" in step.caption for step in timeline.steps) == 2
    public = json.dumps(unpacked(pack_for(timeline, EVERYONE)))
    assert "SECRET" not in public and "bids 9" in public


def test_a_visitor_goes_from_the_standings_to_a_replay(page, run, original):
    page.goto((write_site(run) / "index.html").as_uri())
    standings = original[1]["standings"]
    assert page.locator("#standings .bot").all_text_contents() == [row["name"] for row in standings]
    expect(page.locator("#standings tbody tr").first).to_contain_text("4\N{EN DASH}0\N{EN DASH}0")
    expect(page.locator(".entries")).to_have_text("broken")
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits_its_width(page)
    page.locator("#crosstable tbody tr").last.locator("td a").first.click()
    expect(page.locator("h1")).to_have_text(NAME)
    assert fits_its_width(page)
    page.locator("tr:target a").click()
    expect(page.locator(".player .name")).to_have_count(2)
    assert set(page.locator(".player .name").all_text_contents()) == {NAME, "rush"}
    page.keyboard.press("End")
    expect(page.locator(".player .bad")).to_have_text(re.compile("RE|OLE"))


def test_it_works_from_a_folder_on_a_web_server(page, run):
    write_site(run)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=run)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/site/")
            page.locator("#standings .bot").first.click()
            page.locator("#games a").first.click()
            expect(page.locator("#round")).to_contain_text("Round 0")
            page.goto(page.url.partition("#")[0] + "#game=../../elsewhere")
            expect(page.locator("#notices")).to_contain_text("no such game")
        finally:
            server.shutdown()


def test_long_lists_are_paged_and_every_link_leads_somewhere(run, monkeypatch):
    monkeypatch.setattr(site_module, "GAMES_PER_PAGE", 1)
    site = write_site(run)
    pages = {file.name: file.read_text() for file in site.glob("*.html")}
    assert all(text.startswith("<!doctype html>") for text in pages.values())
    assert all(PAGE_MARKER.decode() in text[:1024] for text in pages.values())
    links = re.findall(r'<a [^>]*href="([^"#]+)#?([^"]*)"', "".join(pages.values()))
    replays = sorted(f"{place.removeprefix('game=')}.js" for name, place in links if name == "replay.html")
    assert replays == sorted(2 * list(data_files(site))) and len(replays) == 12
    for name, place in links:
        assert name == "replay.html" or (f'id="{place}"' if place else "<h1") in pages[name]
    monkeypatch.undo()
    assert len(list(write_site(run).glob("bot-*.html"))) == 3


def test_only_missing_or_broken_data_files_are_written(run):
    site = write_site(run)
    before = data_files(site)
    gone, cut, *kept = sorted((site / "games").iterdir())
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:100])
    for file in kept:
        (run / "logs" / f"{file.stem}.jsonl.gz").unlink()
    assert data_files(write_site(run)) == before


def test_a_lost_log_leaves_no_private_replay_behind(run):
    write_site(run, private=True)
    shutil.rmtree(run / "logs")
    assert secrets_in(write_site(run)) == set()
    assert all(b"missing or damaged" in data for data in data_files(run / "site").values())


def test_removed_bots_go_and_renamed_ones_are_renamed(run):
    (write_site(run, private=True) / "CNAME").write_text("the organiser's own file")
    tournament(run.parent, "dasher=sample:rush", "sample:idle")
    site = write_site(run)
    assert len(data_files(site)) == len(list(site.glob("bot-*.html"))) == 2
    text = contents(site)
    assert "dasher" in text and "own file" in text and not re.search(r"\brush\b|SECRET|&amp;", text)


def test_workers_write_the_same_files(run, monkeypatch):
    alone = data_files(write_site(run))
    shutil.rmtree(run / "site")
    monkeypatch.setattr(site_games, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(site_games, "_BATCH", 4)
    assert data_files(write_site(run)) == alone


def test_a_folder_without_a_run_is_refused(tmp_path):
    assert "holds no run" in judger("report", tmp_path, status=2).stderr
    assert not (tmp_path / "site").exists()

"""A tournament's static site."""

import json
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from judger.api import CallerError, JudgerFault, read_run, report, tournament
from judger.bots.gather import PAGE_MARKER
from judger.cli import report as report_command
from judger.runs.results import open_run
from judger.web import site as site_module
from judger.web import site_games
from judger.web.payload import EVERYONE, pack_for
from judger.web.records import labels
from judger.workers.pool import open_pool
from judger.workers.tasks import Call
from judger_logic.matchlog import read_log
from tests.browser import fits_its_width, played, unpacked
from tests.runs.scripted import Scripted, play
from tests.support import BOTS, judger, judger_json

pytest_plugins = ["tests.browser"]

PACKED = r'(^openMatch\("|"application/gzip">)([\w+/=]+)'
SEED = 9876543210  # long, as the tests look for it in the pages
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


def write_site(run, **options):
    return report(run, **options).site


def command(*words):
    """Runs `judger report` in this process."""
    return CliRunner().invoke(report_command.command, list(map(str, words)), catch_exceptions=False)


def go_on(*bots):
    tournament(bots, games=2, seed=SEED, out="run", site=True)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("contest")
    shutil.copy(BOTS / "wire.py", home)
    (home / "leaky.py").write_text(LEAKY)
    (home / "broken").mkdir()
    (home / "broken" / "bot.toml").write_text('build = "sh build.sh"\nrun = "./main"\n')
    (home / "broken" / "build.sh").write_text("echo SECRET_COMPILER; exit 1\n")
    bots = [f"{NAME}=leaky.py", "sample:rush", "sample:idle", "broken"]
    return home, judger_json("tournament", *bots, "--games", 2, "--seed", SEED, "--out", "run", cwd=home)


@pytest.fixture
def run(original, tmp_path):
    shutil.copytree(original[0], tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("site"))
    return tmp_path / "run"


def contents(site):
    """All that a visitor could read, with the data files unpacked."""
    texts = [file.read_text() for file in site.rglob("*") if file.is_file()]
    packed = [found[2] for text in texts if (found := re.search(PACKED, text))]
    return "\n".join(texts + [json.dumps(unpacked(data)) for data in packed])


def secrets_in(site):
    return set(re.findall("SECRET_[A-Z]+", contents(site)))


def data_files(site):
    return {file.name: file.read_bytes() for file in (site / "games").iterdir()}


def test_secrets_are_shown_only_on_request_and_elsewhere(run, original):
    with open_run(run) as opened:
        seeds = [str(game.result["seed"]) for game in opened.games()] + [str(opened.seed)]
    public = contents(write_site(run))
    assert not [text for text in ("SECRET", str(run.parent), str(original[0]), *seeds) if text in public]
    assert "private" in command(run, "--private").stdout
    assert secrets_in(run / "private-site") == SECRETS
    assert contents(run / "site") == public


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


@pytest.mark.slow
def test_a_visitor_goes_from_the_standings_to_a_replay(page, run, original):
    page.goto((write_site(run) / "index.html").as_uri())
    standings = original[1]["standings"]
    assert page.locator("#standings .bot").all_text_contents() == [row["name"] for row in standings]
    expect(page.locator("#standings tbody tr").first).to_contain_text("4\N{EN DASH}0\N{EN DASH}0")
    expect(page.locator(".entries")).to_contain_text("broken Its build exited with status 1.")
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits_its_width(page)
    page.locator("#crosstable tbody tr").last.locator("td a").first.click()
    expect(page.locator("h1")).to_have_text(NAME)
    assert fits_its_width(page)
    page.locator("tbody:target td a").first.click()
    expect(page.locator(".player .name")).to_have_count(2)
    assert set(page.locator(".player .name").all_text_contents()) == {NAME, "rush"}
    page.keyboard.press("End")
    expect(page.locator(".player .bad")).to_have_text(re.compile("RE|OLE|crash|frame"))
    page.locator("#back").click()
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator("tr:target")).to_have_count(1)


@pytest.mark.slow
def test_it_works_from_a_folder_on_a_web_server(page, run):
    write_site(run)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=run)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/site/")
            page.locator("#standings .bot").first.click()
            page.locator("#games td a").first.click()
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
    assert {f"{id}.js" for id in re.findall(r"game=([\w-]+)", str(links))} == data_files(site).keys()
    assert len(data_files(site)) == 6 and len(pages) == 8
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


def test_without_logs_nothing_is_lost_and_the_gaps_are_told(run, caplog):
    before = data_files(write_site(run))
    shutil.rmtree(run / "logs")
    assert "ready to publish" in command(run).stdout
    assert data_files(run / "site") == before
    assert report(run, private=True).missing_replays == 6
    assert report(run, anonymise=True).missing_replays == 0
    assert not re.search(r"\brush\b", contents(run / "site"))
    assert report(run, anonymise=False).missing_replays == 0
    assert data_files(run / "site").keys() == before.keys()
    (run / "site" / "games" / min(before)).unlink()
    assert "ready to publish" not in command(run).stdout and "no replay of 1 game" in caplog.text
    assert contents(run / "site").count(">no replay<") == 2


def test_an_unfinished_run_says_so():
    with pytest.raises(KeyboardInterrupt):
        play(["strong", "weak"], {"games": 10}, Scripted(stop_after=4))
    done = judger("report", "run")
    assert "ready to publish" not in done.stdout and "4 of its 10 games" in done.stderr
    assert "unfinished" in Path("run/site/index.html").read_text() and not Path("run/marks.csv").exists()


def test_a_site_that_is_not_ours_is_refused_and_left_alone(run):
    write_site(run, private=True).rename(site := run / "site")  # as the first release wrote it
    before = contents(site)
    for options in ({}, {"anonymise": True}, {"anonymise": True, "private": True}):
        with pytest.raises(CallerError, match="Move it away or delete it"):
            report(run, **options)
    assert report(run, private=True).key is None and contents(site) == before
    shutil.rmtree(site)
    assert report(run).missing_replays == 0 and secrets_in(site) == set()
    (site / "earlier").mkdir()
    with pytest.raises(CallerError, match="earlier was written by the first release"):
        report(run, anonymise=True)


def test_a_site_that_is_not_ours_stops_only_what_would_write_it():
    play(["strong", "weak"], {"games": 2})
    Path("run/site").mkdir()
    Path("run/site/index.html").write_text("mine")
    with pytest.raises(CallerError, match="Move it away"):
        play(["strong", "weak"], {"games": 4, "site": True})
    assert read_run("run").games == 2
    assert play(["strong", "weak"], {"games": 4})["games"] == 4


def test_a_renamed_bot_keeps_its_alias_and_its_replays(run):
    before = data_files(write_site(run, anonymise=True))
    shutil.rmtree(run / "logs")
    go_on("quiet=leaky.py", "dasher=sample:rush", "sample:idle")
    assert data_files(run / "site") == before


def test_removed_bots_go_and_renamed_ones_are_renamed(run):
    (write_site(run) / "CNAME").write_text("the organiser's own file")
    go_on("dasher=sample:rush", "sample:idle")
    site = run / "site"
    assert len(data_files(site)) == len(list(site.glob("bot-*.html"))) == 2
    text = contents(site)
    assert "dasher" in text and "own file" in text and not re.search(r"\brush\b|SECRET|&lt;b", text)


@pytest.mark.slow
def test_workers_write_the_same_files(run, monkeypatch):
    alone = data_files(write_site(run))
    shutil.rmtree(run / "site")
    monkeypatch.setattr(site_games, "_BATCH", 4)
    assert data_files(write_site(run)) == alone


@pytest.mark.slow
def test_a_worker_that_dies_is_an_error():
    with open_pool(2) as pool, pytest.raises(JudgerFault, match="worker process ended"):
        site_games.perform_all(pool, [Call(os._exit, (9,))] * 2)


@pytest.mark.parametrize("anonymise", [False, True])
def test_staged_games_need_no_log(run, anonymise):
    with open_run(run) as opened:
        for game in opened.games():
            site_games.stage(run, game.id, opened.settings.game, list(read_log(game.log)))
    shutil.rmtree(run / "logs")
    assert report(run, anonymise=anonymise).missing_replays == 0
    assert secrets_in(run / "site") == set() and not (run / "replays").exists()


def test_feedback_has_its_owners_secrets_and_nobody_elses(run):
    with open_run(run) as opened:
        seeds = [str(game.result["seed"]) for game in opened.games()]
    folders = report(run, feedback="out").feedback
    assert {"SECRET_PRINT", "SECRET_NOTE", "SECRET_REFUSED"} <= secrets_in(folders[NAME])
    assert "SECRET_COMPILER" not in secrets_in(folders[NAME])
    assert "SECRET_REFUSED" in (folders[NAME] / "feedback.html").read_text()
    assert secrets_in(folders["broken"]) == {"SECRET_COMPILER"}
    assert secrets_in(folders["rush"]) == set() and list(folders["rush"].glob("replay-*"))
    assert not any(seed in contents(Path("out")) for seed in seeds)


def test_a_folder_without_a_run_is_refused(tmp_path):
    assert "holds no run" in judger("report", tmp_path, status=2).stderr
    assert not (tmp_path / "site").exists()


def test_a_comparison_has_its_verdict_and_a_gauntlet_its_challenger(page):
    found = play(["strong", "weak"], {"compare": True, "games": 200})
    page.goto((write_site(Path("run").absolute()) / "index.html").as_uri())
    expect(page.locator("#verdict")).to_have_text("strong is better than weak.")
    expect(page.locator(".facts")).to_contain_text(f"{round(found['elo']):+} for strong")
    expect(page.locator("#seats tbody tr")).to_have_count(2)
    play(["weak", "strong", "third"], {"gauntlet": True, "games": 2}, out="gauntlet")
    page.goto((write_site(Path("gauntlet").absolute()) / "index.html").as_uri())
    expect(page.locator("header")).to_contain_text("with weak as the challenger")


@pytest.mark.parametrize(
    "plan",
    [
        {"format": "swiss", "rounds": 3},
        {"format": "knockout", "games": 2},
        {"baselines": ["third"], "games": 2},
        {"game": "netroboter", "seats": 4, "format": "swiss", "rounds": 2},
    ],
)
def test_every_format_links_each_cell_to_all_its_games_and_can_hide_names(plan, monkeypatch):
    monkeypatch.setattr(site_module, "GAMES_PER_PAGE", 3)
    monkeypatch.setattr(site_games, "_BATCH", 1000)  # so that no worker need start
    play(["strong", "deadbeat", *(f"owner{n}" for n in range(9))], plan)
    site = report("run", anonymise=True).site
    pages = {file.name: file.read_text() for file in site.glob("*.html")}
    assert not re.search("owner\\d|deadbeat|>strong", contents(site))
    assert "crashed in" in pages["index.html"]
    assert ('id="bracket"' in pages["index.html"]) == (plan.get("format") == "knockout")
    assert ("round-2.html" in pages) == (plan.get("format") == "swiss")
    cells = re.findall(
        r'class="heat."><a href="(.*?)#(.*?)".*?(\d+)\u2013(\d+)\u2013(\d+)', pages["index.html"]
    )
    assert cells
    for name, place, *tally in cells:
        group = pages[name].partition(f'id="{place}"')[2].partition("</tbody>")[0]
        assert group.count("<tr") - 1 == sum(map(int, tally))


def test_names_that_differ_late_keep_their_difference():
    names = [
        f"team-of-the-autumn-course-{n:03}{end}" for n in range(120) for end in ("", "-resubmitted-late")
    ]
    short = list(labels(names))
    assert len(set(short)) == len(names) and max(map(len, short)) <= 16

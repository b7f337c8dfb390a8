"""`judger start`, `submit` and `fetch`, against a contest that this process serves under a path."""

import html
import io
import json
import os
import re
import shutil
import subprocess
import threading
import tomllib
import zipfile
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.util import shift_path_info

import pytest
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from django.test import Client
from django.urls import clear_script_prefix

from judger.bots.files import OUTPUT_MARKER, write_files
from judger.bots.pack import zipped
from judger.cli import judger as group
from judger.cli.sign_in import remember_token
from judger.errors import CallerError, JudgerError
from judger.games import find_game
from judger.server import limits
from judger.server.accounts.models import Attempts, Token
from judger.server.client import find_server, new_token, sign_in_code
from judger.server.in_force import open_contest
from judger.server.ladder.comparisons import queue_comparison
from judger.server.ladder.games import find_games
from judger.server.ladder.models import Match, Rules
from judger.server.laptop import terms
from judger.server.laptop.terms import contest_zip
from judger.server.laptop.wheel import _files_under, wheel_name
from judger_logic.matchlog import read_log
from tests.server.live import BIDS, bot
from tests.server.support import change, organiser, person, revealed, run_ladder
from tests.support import ROOT, judger, require, wait_until


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(application):
    with make_server("127.0.0.1", 0, application, handler_class=Quiet) as server:

        def serve():
            server.serve_forever(0.01)
            connections.close_all()

        (thread := threading.Thread(target=serve)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()
            clear_script_prefix()


@pytest.fixture
def address(played, monkeypatch):
    monkeypatch.setattr(settings, "ALLOWED_HOSTS", ["testserver", "127.0.0.1"])
    monkeypatch.setenv("JUDGER_CONFIG", os.path.abspath("config"))
    django = WSGIHandler()

    def under_a_path(environ, respond):
        if shift_path_info(environ) == "ai-2027":
            return django(environ, respond)
        respond("404 Not Found", [])
        return [b""]

    with serving(under_a_path) as host:
        yield f"{host}/ai-2027"


@pytest.fixture
def run(capsys):
    """Runs a command in this process, and returns all that it printed."""

    def ran(*words):
        group.main(list(map(str, words)), standalone_mode=False)
        return "".join(capsys.readouterr())

    return ran


@pytest.fixture
def start(address, run, monkeypatch):
    """Makes Ann's working folder, and goes into it."""

    def started(**contest):
        change(**{"share_game": True} | contest)
        said = run("start", address, "home", "--token", Token.issue(person("ann-login").user))
        monkeypatch.chdir("home")
        return said

    return started


def adopt(game=BIDS, **values):
    change(game=str(game), **values)
    open_contest(find_game(game))


def header_of(run, *words):
    return next(read_log(json.loads(run("match", *words, "--json").splitlines()[0])["log"]))


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_wheel_is_for_whoever_was_shown_its_name_and_holds_every_file_of_the_packages(contest):
    change(public=False)
    assert Client().get("/laptop/judger-0.3.0-py3-none-any.whl").status_code == 404
    wheel = zipfile.ZipFile(io.BytesIO(Client().get(f"/laptop/{wheel_name()}").getvalue()))
    built = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    for source, name in ({one: Path(one).name for one in built["packages"]} | built["force-include"]).items():
        for path in (ROOT / source, *(ROOT / source).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                assert wheel.read(str(name / path.relative_to(ROOT / source))) == path.read_bytes()
    assert [name for name in wheel.namelist() if name.endswith(".pyc")] == []


def test_the_wheel_leaves_out_a_contest_or_a_run_that_lies_in_a_source_tree():
    write_files({"main.py": b"", f"contest/{OUTPUT_MARKER}": b"", "contest/secret.key": b""}, Path("tree"))
    assert list(_files_under(Path("tree"), "sample_bots")) == ["sample_bots/main.py"]


def test_a_laptop_is_signed_in_only_by_its_code_and_only_once(contest):
    ann, (token, key) = person("ann", "Ants"), new_token()
    page, code = f"/laptop/sign-in/{key}/", sign_in_code(key)
    assert code not in ann.get(page).text.replace(key, "")
    assert "not the code" in ann.post(page, {"code": "1"}).text
    assert Token.owner(token) is None
    assert ann.post(page, {"code": f"{code[:3]} {code[3:]}"}).status_code == 302
    assert "Someone else" in person("bob").post(page, {"code": code}).text
    assert Token.owner(token) == ann.user


@pytest.mark.parametrize("public", [True, False])
def test_a_contest_is_found_from_any_of_its_pages(address, public):
    change(public=public)
    assert find_server(f"{address}/teams/3/?x=1") == find_server(address) == address
    with pytest.raises(CallerError, match="no judger contest"):
        find_server(address.replace("2027", "2028"))


def test_commands_play_by_the_contests_rules_in_the_folder_and_below(start, run, monkeypatch):
    adopt(options={"luck": 3}, memory=300)
    assert "organiser's code" in start()
    monkeypatch.chdir("mybot")
    header = header_of(run, ".", "sample:random")
    assert (header["game"], header["options"], header["limits"]["memory_mb"]) == ("bids", {"luck": 3}, 300)
    header = header_of(run, ".", ".", "--option", "luck=5", "--memory", 200)
    assert (header["options"], header["limits"]["memory_mb"]) == ({"luck": 5}, 200)
    assert header_of(run, ".", ".", "--game", BIDS)["options"] == {"luck": 10}


def test_words_and_the_ladders_maps_come_along_only_with_the_game(start, run):
    game = Path(shutil.copytree(BIDS, "bids")).absolute()
    source = (game / "referee.py").read_text()
    words = 'maps="maps", options={"sky": Option("day", ["day", "night"], "light"), '
    (game / "referee.py").write_text(source.replace("options={", words))
    (game / "maps").mkdir()
    (game / "maps" / "plain.txt").write_text("flat")
    (hills := game.with_name("hills.txt")).write_text("MAP-OF-HILLS")
    adopt(game, options={"sky": "night"}, maps=[str(hills)])
    start()
    header = header_of(run, "mybot", "mybot")
    assert (header["options"]["sky"], header["map"], header["map_text"]) == ("night", "hills", "MAP-OF-HILLS")
    for name in ("hills", "plain"):
        assert header_of(run, "mybot", "mybot", "--map", name)["map"] == name
    change(share_game=False)
    assert b"MAP-OF-HILLS" not in revealed(terms.contest_zip())


def test_without_the_game_it_says_what_works(start, run):
    assert "judger fetch" in start(share_game=False)
    assert not any(b"class Bids" in content for content in files_in(".").values())
    with pytest.raises(CallerError, match=r"(?s)only on the server.*judger submit"):
        run("match", "mybot", "mybot")
    assert "Received as v3" in run("submit", "--no-wait")
    assert "Wrote mybot.zip" in run("pack", "mybot")
    log = run("fetch", "--last", 1).split()[0]
    new_machine = os.environ | {"JUDGER_CACHE": "../new"}
    assert "CARD-OF-SEAT" in judger("replay", log, env=new_machine).stdout
    Path("same.py").write_bytes(bot(6))
    assert "No difference" in judger("debug", "same.py", log, env=new_machine).stdout


def test_it_says_when_the_game_is_now_shared_and_when_the_starter_is_out_of_date(start, run, capsys):
    start(share_game=False)
    game = Path(shutil.copytree(BIDS, "../bids")).resolve()
    (game / "referee.py").write_text((BIDS / "referee.py").read_text() + "CHANGED = True\n")
    adopt(game, share_game=True)
    run("fetch", "--last", 1)
    with pytest.raises(CallerError, match="only on the server"):
        run("match", "mybot", "mybot")
    assert "have changed" in capsys.readouterr().err
    assert "are for the earlier game" in run("start")


def test_a_token_is_not_packed_even_if_the_settings_lie_in_the_bots_folder(start, run, monkeypatch):
    start()
    monkeypatch.setenv("JUDGER_CONFIG", os.path.abspath("mybot/settings"))
    remember_token("https://bots.example.org", "SECRET-TOKEN")
    run("pack", "mybot", "--game", BIDS)
    assert b"SECRET-TOKEN" not in revealed(Path("mybot.zip").read_bytes())


def test_only_the_bot_is_uploaded_or_committed_and_the_token_is_elsewhere(start, run, address, tmp_path):
    start()
    run("fetch", "--last", 1)
    run("submit", ".", "--no-wait")
    ann, token = person("ann-login"), json.loads((tmp_path / "config/tokens.json").read_text())[address]
    upload = ann.get(f"/submissions/{ann.team.submissions.latest('number').pk}/download").getvalue()
    assert set(zipfile.ZipFile(io.BytesIO(upload)).namelist()) == set(os.listdir("mybot"))
    assert not any(token.encode() in content for content in files_in(".").values())
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], text=True) == "?? mybot/\n"


def test_a_change_is_noticed_and_an_update_loses_nothing(start, run, tmp_path):
    start()
    Path("mybot/notes.txt").write_text("mine")
    mine = files_in("mybot")
    assert "up to date" in run("start")
    adopt(options={"luck": 4})
    for receipt in (receipts := tmp_path / "config/working-folders").iterdir():
        os.utime(receipt, (0, 0))
    before = files_in(receipts)
    assert "have changed" not in run("pack", "mybot", "--out", tmp_path / "1.zip")
    wait_until(lambda: files_in(receipts) != before and all(files_in(receipts).values()))
    assert "have changed" in run("pack", "mybot", "--out", tmp_path / "2.zip")
    Path("contest/rules.md").write_text("my notes")
    assert "it is kept as" in run("start")
    assert next(Path().glob("contest-before-*/rules.md")).read_text() == "my notes"
    assert "have changed" not in run("pack", "mybot", "--out", tmp_path / "3.zip")
    assert (files_in("mybot"), header_of(run, "mybot", "mybot")["options"]) == (mine, {"luck": 4})


def test_a_folder_that_start_did_not_write_runs_nothing_and_reaches_no_server(start, run, monkeypatch):
    start()
    with Path("contest/game/referee.py").open("a") as referee:
        referee.write(f"open({os.path.abspath('ran')!r}, 'w')\n")
    with pytest.raises(CallerError, match="not as the server sent it"):
        run("match", "mybot", "mybot")
    asked = []
    with serving(lambda environ, _: asked.append(environ)) as other:
        file = Path("contest/judger-contest.json")
        file.write_text(json.dumps(json.loads(file.read_text()) | {"server": other}))
        monkeypatch.setenv("JUDGER_TOKEN", "secret")
        for words in ("match mybot mybot", "check", "new other", "submit", "fetch", "start"):
            with pytest.raises(CallerError, match="not as `judger start` wrote it"):
                run(*words.split())
    assert (asked, Path("ran").exists()) == ([], False)


TERMS = {
    **dict.fromkeys(("title", "judger", "stamp", "game", "game_version"), "\x1b[2J"),
    "game_kind": "game",
    "game_source": "server",
    "seats": 2,
    "languages": [],
    "options": {},
    "limits": {"sandbox": "none", "python": "./evil", "memory": 99},
}


@contextmanager
def answering(terms, files):
    def answer(environ, respond):
        respond("200 OK", [])
        about = {"title": "", "game": "", "upload_mb": 1, "user": "\x1b[2J", "team": None, "team_name": None}
        bodies = {"/api/files": zipped(files), "/api/terms": json.dumps(terms).encode()}
        return [bodies.get(environ["PATH_INFO"], json.dumps(about).encode())]

    with serving(answer) as address:
        yield address


def test_a_server_chooses_no_sandbox_and_no_program_and_its_text_stays_text(run, monkeypatch):
    monkeypatch.setenv("JUDGER_CONFIG", os.path.abspath("config"))
    with answering(TERMS, {}) as address:
        assert "\x1b" not in run("start", address, "home", "--token", "t")
    assert json.loads(Path("home/contest/judger-contest.json").read_text())["limits"] == {"memory": 99}


@pytest.mark.parametrize(
    ("changed", "files"),
    [
        ({}, {"../mybot/main.py": b""}),
        ({"game_source": "judger", "game": "./mybot"}, {}),
        ({"limits": {"memory": "all"}}, {}),
        ({"options": {"a": []}}, {}),
        ({"languages": [1]}, {}),
        ({"seats": 10**9}, {}),
    ],
)
def test_a_bad_answer_is_refused_and_nothing_is_written(run, monkeypatch, changed, files):
    monkeypatch.setenv("JUDGER_CONFIG", os.path.abspath("config"))
    with answering(TERMS | changed, files) as address, pytest.raises(JudgerError):
        run("start", address, "home", "--token", "t")
    assert not Path("home").exists()


def fetched(folder="judger-games"):
    return {int(log.name.split("-")[1]) for log in Path(folder).glob("*.jsonl.gz")}


def test_fetch_gives_the_games_and_the_logs_that_the_pages_do(start, run):
    start()
    ann, bees = person("ann-login"), person("bob-login").team.pk
    for number, (words, wanted) in enumerate(
        [
            ([], {}),
            (["--rival", "bees"], {"rival": bees}),
            (["--result", "win", "--version", 1], {"result": "win"}),
            (["--last", 1], {"count": 1}),
        ]
    ):
        run("fetch", "--out", number, *words)
        assert fetched(str(number)) == {game.pk for game in find_games(ann.team.pk, **wanted)} != set()
    assert "Fetched 0 games" in run("fetch", "--version", 2)
    [log] = Path("3").glob("*.gz")
    on_the_page = ann.get(f"/games/{min(fetched('3'))}/log").getvalue()
    assert revealed(log.read_bytes()).partition(b'{"format"')[2] in revealed(on_the_page)
    assert not re.search(rb"OF-BOB", b"".join(map(revealed, files_in("0").values())))
    assert "no copy" not in judger("replay", log, env=os.environ | {"JUDGER_CACHE": "../new"}).stderr
    with pytest.raises(CallerError, match="Did you mean `bees`"):
        run("fetch", "--rival", "bes")


@pytest.mark.slow
def test_a_game_between_two_of_the_teams_versions_gives_each_its_own_side(start, run):
    start(games_per_version=2)
    Path("new.py").write_bytes(bot(9, "V3"))
    run("submit", "new.py", "--no-wait")
    run_ladder()
    queue_comparison(person("ann-login").team, 3, 1)
    run_ladder()
    for words, prints in ((["--version", 3], b"PRINT-OF-V3"), ([], b"PRINT-OF-ANN")):
        said = run("fetch", "--last", 1, *words)
        assert "Fetched 1 game" in said and prints in revealed(Path(said.split()[0]).read_bytes())


def test_fetch_goes_on_after_ctrl_c_a_rate_limit_and_pruning(start, run, monkeypatch):
    start()
    games = [game.pk for game in find_games(person("ann-login").team.pk)]
    monkeypatch.setattr(limits, "REPLAYS", limits.RateLimit("replays", 2, 2))
    monkeypatch.setattr("judger.server.ladder.games.find_games.__defaults__", _two_to_a_page())

    def press_ctrl_c(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("judger.cli.fetch.sleep", press_ctrl_c)
    with pytest.raises(SystemExit):
        run("fetch")
    assert fetched() == set(games[:2])
    Match.objects.filter(pk=games[2]).update(log_bytes=0)
    monkeypatch.setattr("judger.cli.fetch.sleep", lambda _: Attempts.objects.all().delete())
    said = run("fetch")
    assert "2 were there already. The server no longer has the logs of 1 game." in said
    assert fetched() == set(games) - {games[2]}


def _two_to_a_page():
    return tuple(2 if default == 50 else default for default in find_games.__defaults__)


def test_a_scripts_token_goes_only_to_its_own_server(start, run, address, monkeypatch):
    start()
    monkeypatch.setenv("JUDGER_TOKEN", "for another contest")
    assert "Fetched 1 game" in run("fetch", "--last", 1)
    with pytest.raises(CallerError, match="wrong or revoked"):
        run("fetch", "--server", address)
    monkeypatch.setenv("JUDGER_SERVER", address.removesuffix("/ai-2027"))
    assert "1 was there" in run("fetch", "--last", 1, "--server", address)


@pytest.mark.slow
def test_a_tournaments_file_and_a_log_bring_their_own_terms(start, run):
    adopt(options={"luck": 3})
    start()
    Path("cup.toml").write_text('game = "diamond"\nbots = ["sample:random", "b=sample:random"]\ngames = 2\n')
    assert (
        json.loads(judger("tournament", "cup.toml", "--jobs", 1, "--no-site", "--json").stdout)["game"]
        == "diamond"
    )
    run("match", "mybot", "mybot", "--option", "luck=7", "--out", "first.gz")
    assert header_of(run, "mybot", "mybot", "--from", "first.gz", "--round", 1)["options"] == {"luck": 7}


def test_an_outside_logic_comes_as_a_logic(start, run):
    examples = ROOT / "docs" / "examples"
    change(game=None, logic=str(examples / "nim_logic.py"), house_bots=[])
    open_contest()
    assert "no starter" in start()
    header = header_of(run, *[examples / "nim_bot.py"] * 2)
    assert (header["game"], header["game_hash"]) == ("nim_logic", Rules.current().game.hash)


@pytest.mark.slow
def test_fetch_gets_an_events_games_once_they_are_revealed(start, run):
    start()
    run("fetch")
    before = fetched()
    assert organiser().post("/organiser/events/final/change", {"change": "reveal"}).status_code == 302
    run_ladder()
    run("fetch")
    of_the_event = {game.pk for game in find_games(person("ann-login").team.pk, kind="event")}
    assert fetched() - before == of_the_event != set()
    assert b"OF-BOB" not in b"".join(map(revealed, files_in("judger-games").values()))


@pytest.mark.slow
def test_a_librarys_game_is_installed_at_the_servers_version_and_needs_no_sharing(start, run):
    require(find_spec("pyspiel"), "needs the openspiel extra")
    adopt("openspiel:tic_tac_toe", house_bots=[])
    page = html.unescape(person("ann-login").get("/start/").text)
    assert (
        f'"judger[openspiel] @ http://testserver/laptop/{wheel_name()}" "open-spiel=={version("open-spiel")}"'
        in page
    )
    start(share_game=False)
    header = header_of(run, "mybot", "sample:random")
    assert (header["game"], header["game_hash"]) == ("openspiel:tic_tac_toe", Rules.current().game.hash)


def test_a_working_folder_gets_the_pictures_that_its_pages_show_and_no_others(contest):
    contest.pictures.mkdir()
    for name in ("our hall.png", "unused.png"):
        (contest.pictures / name).write_bytes(b"first")
    contest.about.write_text("![](pictures/our%20hall.png) ![](secret.key) ![](missing.png) ![](../out.png)")
    Path("out.png").write_bytes(b"outside")
    for content in (b"first", b"second"):
        (contest.pictures / "our hall.png").write_bytes(content)
        files = zipfile.ZipFile(io.BytesIO(contest_zip()))
        given = {name: files.read(name) for name in files.namelist() if not name.endswith(".md")}
        assert given == {"pictures/our hall.png": content}

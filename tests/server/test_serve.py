"""Tests the commands, with real processes."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import venv
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from django.db import connection
from django.utils import timezone

from judger.bots.snapshot import Source
from judger.cli.serve import command as serve
from judger.cli.submit import command as submit
from judger.errors import CallerError, JudgerError, JudgerFault
from judger.runs.folder import copy_store
from judger.server.accounts.models import Token
from judger.server.backup import write_backup
from judger.server.client import ContestClient
from judger.server.events.models import Event
from judger.server.in_force import open_contest
from judger.server.ladder.models import Fault, Match
from judger.server.submissions.models import Submission
from tests.server.live import BIDS, Server, bot
from tests.server.support import (
    change,
    check_counts,
    empty_database,
    organiser,
    pass_the_deadline,
    person,
    post_file,
    program,
    run_ladder,
    using,
)
from tests.support import ROOT, judger, require, reserved_port, wait_until

slow = pytest.mark.slow


def gone(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return wait_until(lambda: not any(map(is_running, processes)))


def client(server, name="ann"):
    return ContestClient(server.address, Token.issue(person(name, f"team of {name}").user))


def send(client, bid):
    (path := Path(f"bot{bid}.py").absolute()).write_bytes(bot(bid))
    return client.submit(Source("bot", path))


def more_games():
    games = Match.objects.count()
    wait_until(lambda: Match.objects.count() > games)


@slow
def test_submit_and_what_it_remembers(contest, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("config").absolute()))
    ann = person("ann", "Ants")
    Path("good.py").write_bytes(bot("__import__('json').loads(os.environ['JUDGER_PARAMS'])['bid']"))
    assert "--server URL" in judger("submit", "good.py", status=2).stderr
    with Server(contest.path) as server:
        named = ["--server", f"{server.address}/account/", "--token"]
        assert "wrong or revoked" in judger("submit", "good.py", *named, "guess", status=2).stderr
        said = judger("submit", "good.py,bid=50", *named, Token.issue(ann.user), "--note", "süß").stdout
        assert "Received as v1" in said
        assert "now active" in said
        failed = judger("submit", "good.py", "--json", status=2)
        assert "KeyError: 'bid'" in failed.stderr
        assert json.loads(failed.stdout)["state"] == "failed"
        assert server.wait_for_games("Ants")["version"] == 1
        family = server.family()
    assert (server.process.returncode, server.errors.read_text()) == (0, "")
    assert gone(family)
    assert ann.team.submissions.get(number=1).note == "süß"
    assert Path("config/judger/tokens.json").stat().st_mode & 0o077 == 0
    assert "Cannot reach" in judger("submit", "good.py", status=1).stderr


def test_submit_says_what_became_of_the_upload(contest, monkeypatch, capsys):
    """The server's own answers reach the command with no socket between."""
    monkeypatch.setenv("JUDGER_TOKEN", "unused")
    monkeypatch.setattr("judger.cli.submit._SECONDS_BETWEEN_LOOKS", (0, 0))
    Path("any.py").touch()

    def said(user, bid, *words, meanwhile=lambda: None):
        def upload(*_):
            return post_file(program(user), bot(bid), address="/api/submissions").json()

        def look(_, pk):
            meanwhile()
            run_ladder()
            return program(user).get(f"/api/submissions/{pk}").json()

        monkeypatch.setattr(ContestClient, "submit", upload)
        monkeypatch.setattr(ContestClient, "submission", look)
        submit.main(["any.py", "--server", "http://testserver", *words], standalone_mode=False)
        return capsys.readouterr().out.splitlines()[-1]

    change(games_per_version=2)
    ann = person("ann", "Ants")
    assert said(ann, 1) == "It works, and is now active."
    assert re.match("It works, but .* is v3", said(ann, 2, meanwhile=lambda: post_file(ann, bot(3))))
    assert re.match("It is the same as v1.* active version is v1", said(ann, 1))
    assert "only tried" in said(organiser(), 1)
    assert "waits for its trial" in said(ann, 4, "--no-wait")


def test_without_the_extra_submit_works_and_the_others_say_how_to_get_it():
    plain = "import sys; sys.modules.update(dict.fromkeys(['django', 'pydantic', 'tomlkit']))"
    for words, said in (("serve x", "'.[server]'"), ("backup x", "'.[server]'"), ("submit --help", "Upload")):
        command = [sys.executable, "-c", f"{plain}; from judger.cli import main; main()", *words.split()]
        assert (
            said
            in subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
        )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("new --sandbox none", "refuses --sandbox none"),
        ("new --game nosuchgame", "There is no game"),
        ("new --seats 9", "not 9"),
        ("new --python nosuchpython", "is not a Python"),
        ("new --address example.org", "like https://"),
        ("new --port TAKEN", "another `port`"),
        (". --port 0", "holds other files"),
    ],
)
def test_a_refused_start_leaves_nothing(words, said):
    Path("other").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CallerError, match=said):
        serve.main(words.replace("TAKEN", str(taken.getsockname()[1])).split(), standalone_mode=False)
    assert os.listdir() == ["other"]


def test_a_folder_that_bots_could_read_is_refused(monkeypatch):
    Path("lent/bin").mkdir(parents=True)
    monkeypatch.setenv("JUDGER_RUNTIME", str(Path("lent").absolute()))
    Path("link").symlink_to("lent/bin")
    assert "Bots could read" in judger("serve", "link/new", "--port", 0, status=2).stderr
    assert not os.listdir("link")


@slow
def test_a_first_start_and_those_after_it(database_url):
    shutil.copytree(BIDS, "bids")
    with Server("new", "--game", "bids", "--option", "luck=3") as server:
        assert server.address.startswith("http://127.0.0.1:")
        assert server.organiser_link
        assert server.wait_for_games("sample:starter")
        assert "Another server" in judger("serve", "new", "--port", 0, status=2).stderr
        file = Path("new/contest.toml")
        assert "options = {luck = 3}" in file.read_text()
        file.write_text(file.read_text().replace('"Bids"', '"Cup"').replace("luck = 3", "luck = 4"))
        assert server.get("/api/contest")["title"] == "Cup"
        wait_until(lambda: server.standings()["sample:starter"]["games"] == 0)
        games = server.wait_for_games("sample:starter")["games"]
    assert Path("new").stat().st_mode & 0o077 == 0
    assert "is a contest of" in judger("serve", "new", "--game", ROOT / "docs/examples/nim", status=2).stderr
    assert not list(Path("new").glob("server.sqlite3-*"))
    shutil.rmtree("bids")
    file.write_text(file.read_text().replace("luck = 4", "lcuk = 4"))
    with Server("new", start_new_session=True) as server:
        assert "its own copy" in server.errors.read_text()
        assert "no option `lcuk`" in server.errors.read_text()
        file.write_text("title = ")
        server.ladder().kill()
        assert server.wait_for_games("sample:starter", games + 2)
        assert server.get("/api/contest")["title"] == "Cup"
        os.killpg(server.process.pid, signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert not list(Path("new").glob("server.sqlite3-*"))


@slow
def test_an_outside_logic(database_url):
    examples = ROOT / "docs" / "examples"
    Path("new").mkdir()
    Path("new/contest.toml").write_text(
        f"house_bots = ['a={examples}/nim_bot.py', 'b={examples}/nim_bot.py']"
    )
    with Server("new", "--logic", examples / "nim_logic.py") as server:
        assert server.wait_for_games("a")
        game = server.get("/api/games")["games"][0]["id"]
        assert [ask(server.address, path).status for path in (f"/games/{game}/", "/rules/")] == [200, 200]


def ask(address, path, headers=None):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)) as link:
        link.request("GET", path, headers=headers or {})
        (reply := link.getresponse()).read()
        return reply


@slow
def test_an_https_address_passes_the_deployment_check(contest):
    with (
        reserved_port() as port,
        Server(contest.path, "--address", "https://bots.example.org", port=port) as server,
    ):
        assert server.organiser_link.startswith("https://bots.example.org/")
        local, proxied = f"http://127.0.0.1:{port}", {"Host": "bots.example.org"}
        reply = ask(local, "/sign-in/", proxied | {"X-Forwarded-Proto": "https"})
        assert "Secure" in reply.headers["Set-Cookie"]
        assert reply.headers["Strict-Transport-Security"]
        assert (
            ask(local, "/", proxied | {"X-Forwarded-Proto": "http"}).headers["Location"]
            == f"{server.address}/"
        )
        assert ask(local, "/", {"Host": "other.example.org"}).status == 400
    check = "-m django check --deploy --fail-level WARNING --settings judger.server.settings"
    subprocess.run(
        [sys.executable, *check.split()], env=os.environ | {"JUDGER_CONTEST": "contest"}, check=True
    )


@slow
def test_an_upload_is_judged_by_its_headers_and_dated_by_its_last_byte(contest):
    change(upload_mb=1)
    token = Token.issue(person("ann", "Ants").user)
    body = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\npass\r\n--x--\r\n'

    def begin(length):
        link = http.client.HTTPConnection(urlsplit(server.address).netloc, timeout=60)
        headers = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": length}
        link.request("POST", "/api/submissions", body[:-1], headers | {"Authorization": f"Bearer {token}"})
        return link

    with Server(contest.path) as server:
        with closing(begin(2 << 20)) as huge:
            assert (reply := huge.getresponse()).status == 413
            assert b"limit of 1 MB" in reply.read()
        with closing(begin(len(body))) as held_back:
            ask(server.address, "/")
            pass_the_deadline()
            held_back.send(body[-1:])
            assert held_back.getresponse().status == 403
    assert not contest.uploads.exists()


@slow
def test_uploads_and_games_survive_kill_9_of_any_process(contest):
    change(games_per_version=10_000, uploads_per_hour=1000)
    acknowledged, bids, stop = [], iter(range(1000)), threading.Event()

    def keep_uploading(client):
        while not stop.wait(0.4):
            with suppress(JudgerError):
                acknowledged.append(send(client, next(bids))["id"])

    for victim in ("worker", "ladder", "server"):
        with Server(contest.path) as server:
            stop.clear()
            (uploader := threading.Thread(target=keep_uploading, args=[client(server, victim)])).start()
            try:
                more_games()
                family = server.family()
                doomed = {"worker": server.workers(), "ladder": [server.ladder()], "server": [server.process]}
                for process in doomed[victim]:
                    process.kill()
                if victim == "server":
                    assert gone(family)
                else:
                    assert gone(doomed[victim])
                    more_games()
            finally:
                stop.set()
                uploader.join()
    with Server(contest.path):
        wait_until(lambda: not Submission.objects.filter(state="waiting").exists())
    assert len(acknowledged) >= 3
    assert Submission.objects.filter(pk__in=acknowledged, state="works").count() == len(acknowledged)
    assert "status -9" in str(list(Fault.objects.values_list("message")))
    assert not Match.objects.exclude(players__verdict="OK").exists()
    check_counts()


@slow
def test_a_second_ladder_waits_for_the_first(contest):
    with contest.locked("ladder"), Server(contest.path) as server:
        version = send(client(server), 1)
        time.sleep(3)
        assert Submission.objects.get(pk=version["id"]).state == "waiting"


@pytest.fixture
def small_disk():
    Path("disk").mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", "disk"], capture_output=True)
    require(mounted.returncode == 0, "needs to mount a small tmpfs")
    yield (disk := Path("disk").absolute())
    subprocess.run(["umount", "--lazy", disk], check=True)


@slow
def test_a_full_disk_loses_nothing_and_passes(small_disk, templates, database_url):
    with using(shutil.copytree(templates / "new", small_disk / "contest"), database_url) as contest:
        change(games_per_version=10_000)
        with Server(contest.path) as server:
            ann = client(server)
            more_games()
            kept = send(ann, 1)
            for _ in range(10):  # the ladder frees what its unfinished games held
                with suppress(OSError), open(small_disk / "filler", "ab", buffering=0) as filler:
                    while filler.write(bytes(4096)):
                        pass
                time.sleep(0.1)
            Path("large").mkdir()
            Path("large/main.py").write_bytes(bot(2))
            Path("large/weights").write_bytes(os.urandom(200_000))
            with pytest.raises(JudgerFault, match="Try again soon"):
                ann.submit(Source("large", Path("large").absolute()))
            assert server.standings()
            (small_disk / "filler").unlink()
            wait_until(lambda: ann.submission(kept["id"])["is_active"])
            assert send(ann, 3)["number"] == 2
            more_games()
        check_counts()


@slow
@pytest.mark.postgresql
def test_a_lost_database_connection_passes(contest, database_url):
    require(database_url, "only PostgreSQL has connections to lose; set JUDGER_TEST_POSTGRESQL")
    change(games_per_version=10_000)
    with Server(contest.path) as server:
        ann = client(server)
        for bid in range(2):
            more_games()
            version = send(ann, bid)
            connection.cursor().execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
            wait_until(lambda: ann.submission(version["id"])["is_active"])  # noqa: B023
        more_games()
    assert Fault.objects.filter(message__contains="starts again").exists()
    check_counts()


@slow
def test_a_backup_of_a_running_contest_is_restored(played, monkeypatch):
    organiser()
    change(games_per_version=10_000)
    with Server(played.path) as server:
        more_games()
        version = send(client(server), 1)
        out = re.match(r"Wrote (.*?)\. To", judger("backup", played.path).stdout)[1]
    shutil.rmtree(played.path)
    with empty_database() as url:
        monkeypatch.setenv("DATABASE_URL", url or "")
        with Server(out) as server:
            assert not server.organiser_link
            assert server.wait_for_games("team of ann")["version"] == version["number"]
        with using(out, url):
            check_counts()


def games_of(run):
    with closing(copy_store(run).db) as db:
        return db.execute("SELECT * FROM matches").fetchall()


@slow
def test_an_event_under_way_is_backed_up_and_resumes_after_kill_9(played):
    venv.create("venv", symlinks=True)
    change(python="../venv/bin/python")
    change(events={"second": {"at": timezone.now(), "games": 20}})  # so its moment passes while we are down
    with Server(played.path) as server:
        event = Event.objects.get(key="second")
        wait_until(lambda: list(event.run.glob("logs/*.jsonl.gz")))
        wait_until(lambda: games_of(event.run))
        stored = games_of(event.run)
        write_backup(Path("copy"))
        server.ladder().kill()
        wait_until(lambda: Event.objects.latest("pk").state == "hidden")
    assert [row["games"] for row in Event.objects.latest("pk").standings] == [20, 20]
    shutil.rmtree("venv")
    with using("copy"):
        open_contest()
        run_ladder()
        event = Event.objects.latest("pk")
        assert [row["games"] for row in event.standings] == [20, 20]
        assert set(games_of(event.run)) >= set(stored)


@slow
def test_matches_on_dask(contest):
    from distributed import LocalCluster

    cluster = LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    with cluster, Server(contest.path, "--scheduler", cluster.scheduler_address) as server:
        send(client(server), 50)
        assert server.wait_for_games("team of ann")
    check_counts()

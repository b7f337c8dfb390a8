"""Two contests under paths of one host, behind the nginx and the Caddy of docs/server.md."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from html import unescape
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import pytest
import requests
from playwright.sync_api import expect

from judger.errors import CallerError
from judger.server.config_text import parse
from tests.server.live import BIDS, Server, bot, free_port
from tests.server.support import PASSWORD
from tests.support import JUDGER, require, wait_until

pytest_plugins = ["tests.browser"]
MANUAL = (Path(__file__).parents[2] / "docs" / "server.md").read_text()
FIRST, SECOND = "/ai-2027", "/ai-2027-B"  # one begins like the other


@pytest.mark.parametrize("path", ["/a b", "/a?b", "/a#b", "/..", "/a//b", "/%41", "/é", "/a;b", "/a" * 7])
def test_a_path_that_a_cookie_or_a_proxy_would_misread_is_refused(path):
    with pytest.raises(CallerError, match="`address`"):
        parse(f'address = "https://example.org{path}"', "contest.toml")


def test_an_address_keeps_the_capitals_of_its_path():
    assert parse('address = "HTTPS://Example.org/AI/"', "").address == "https://example.org/AI"


def recipe(language, ports):
    """The manual's, with the lines about its contest repeated for each of ours."""
    text = re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]
    own = re.search(r"location .*\}\n|    redir .*8000\n", text, re.S)[0]
    return text.replace(own, "".join(own.replace("8000", str(ports[to])).replace(FIRST, to) for to in ports))


def nginx(port, ports):
    temporary = "".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    Path("nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {temporary} server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
            {recipe("nginx", ports)}
        }} }}"""
    )
    return ["nginx", "-p", os.getcwd(), "-c", "nginx.conf", "-e", "stderr"]


def caddy(port, ports):
    site = f"https://127.0.0.1:{port} {{\nbind 127.0.0.1\ntls cert.pem key.pem"
    options = "{\nadmin off\nauto_https off\ndefault_sni 127.0.0.1\n}\n"
    Path("Caddyfile").write_text(options + recipe("caddyfile", ports).replace("bots.example.org {", site))
    return ["caddy", "run"]


@contextmanager
def proxy(kind, port, ports):
    path = f"{os.environ['PATH']}:/usr/sbin"
    require(shutil.which(kind.__name__, path=path), f"needs {kind.__name__}")

    def is_listening():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(kind(port, ports), env={"PATH": path, "HOME": os.getcwd()}) as process:
        try:
            wait_until(is_listening)
            yield
        finally:
            process.terminate()


def send(browser, address, files=None, **fields):
    token = re.search('name="csrfmiddlewaretoken" value="(.*?)"', browser.get(address).text)[1]
    data = fields | {"csrfmiddlewaretoken": token}
    reply = browser.post(address, data, files=files, headers={"Referer": address})
    assert reply.ok and reply.history, reply.text
    return reply


def crawl(browser, address):
    """Follows every link, once for each kind of address, and returns the kinds."""
    waiting, seen = [f"{address}/", f"{address}/admin/"], set()
    while waiting:
        reply = browser.get(waiting.pop())
        assert reply.ok and reply.url.startswith(f"{address}/"), (reply.url, reply.status_code)
        if "text/html" not in reply.headers["Content-Type"]:
            continue
        text = re.sub(r"(?s)(<script[^>]*>).*?</script>", r"\1", reply.text)
        assert FIRST + FIRST not in text, reply.url
        for attribute, link in re.findall(r' (href|src|action|data-[\w-]+)="([^"]+)"', text):
            if link.startswith("data:") or (attribute.startswith("data-") and link[0] != "/"):
                continue
            link = urldefrag(urljoin(reply.url, unescape(link))).url
            assert link.startswith(f"{address}/"), (reply.url, link)
            kind = re.sub(r"\d+|=[^&]*", "", link.removeprefix(address))
            if attribute in ("href", "src") and kind not in seen:
                seen.add(kind)
                waiting.append(link)
    return seen


def judger(*words):
    done = subprocess.run([*JUDGER, *words], capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_two_contests_share_a_host(monkeypatch, browser_tab):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=127.0.0.1"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, os.path.abspath("cert.pem"))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    host, ports = f"https://127.0.0.1:{(port := free_port())}", {}
    first, second = host + FIRST, host + SECOND
    settings = 'house_bots = ["sample:random"]\ngames_per_version = 2\nshare_game = true\n'
    account = {"username": "olga", "password1": PASSWORD, "password2": PASSWORD}
    with ExitStack() as stack:
        servers = []
        for path in (FIRST, SECOND):
            (folder := Path(path[1:])).mkdir()
            (folder / "contest.toml").write_text(f"{settings}[events.final]\nat = 2999-01-01T00:00:00Z\n")
            (folder / "secret.key").write_text("the same, as in a copy of a contest" * 2)
            ports[path] = free_port()
            words = "--game", BIDS, "--address", host + path, "--jobs", 1
            servers.append(stack.enter_context(Server(folder, *words, port=ports[path])))
        assert [server.address for server in servers] == [first, second]

        olga = requests.Session()
        with proxy(nginx, port, ports):
            assert send(olga, servers[0].organiser_link, **account).url == f"{first}/organiser/"
            send(olga, f"{first}/announcements/new", text="Welcome")
            send(olga, f"{first}/account/", team_name="Owls")
            token = olga.post(
                f"{first}/account/tokens",
                {"csrfmiddlewaretoken": next(one.value for one in olga.cookies if "csrf" in one.name)},
                headers={"Origin": host},
            ).text
            monkeypatch.setenv("JUDGER_TOKEN", re.search(r"judger_\w{40}", token)[0])
            send(olga, f"{second}/sign-up/", **account | {"username": "ben"})
            assert len({one.name for one in olga.cookies}) == len(olga.cookies) == 4
            assert {one.path for one in olga.cookies} == {FIRST, SECOND}
            Path("main.py").write_bytes(bot(3))
            assert "now active" in judger("submit", "main.py", "--server", first)
            servers[0].wait_for_games("Owls")
            judger("start", f"{first}/rules/", "laptop")

        for kind in (nginx, caddy):
            with proxy(kind, port, ports):
                assert olga.get(first).url == f"{first}/"
                assert "<h1>olga" in olga.get(f"{first}/account/").text
                assert "<h1>ben" in olga.get(f"{second}/account/").text
                assert requests.get(f"{first}/account/").url == f"{first}/sign-in/?next={FIRST}/account/"
                assert requests.get(f"{first}/api/nothing").json()["detail"]
                large = {"file": ("main.py", bot(2) + f"# {kind} {'x' * 2**21}".encode())}
                assert send(olga, f"{second}/submissions/", large).url.startswith(f"{second}/submissions/")
                seen = crawl(olga, first)
                assert seen >= {"/games//", "/api/docs", "/workshop/python/", "/static/admin/css/base.css"}

        with proxy(caddy, port, ports):
            in_a_browser(browser_tab.context.browser.new_page(ignore_https_errors=True), first)


def in_a_browser(page, address):
    """Uses the pages whose scripts ask the server for more."""
    wrong = []
    page.on("pageerror", lambda error: wrong.append(error))
    page.on("response", lambda reply: (reply.status < 400 and FIRST in reply.url) or wrong.append(reply.url))
    page.goto(f"{address}/sign-in/?next={FIRST}/workshop/python/")
    page.get_by_label("User name").fill("olga")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{address}/workshop/python/")
    page.get_by_role("button", name="Mark as read").click()
    expect(page.locator("#unread")).to_have_count(0)
    expect(page.locator("#saving")).to_have_text("Saved")
    page.get_by_role("button", name="Play").first.click()
    expect(page.frame_locator("#replay").locator("#headline")).to_be_attached()
    page.goto(f"{address}/api/docs")
    expect(page.get_by_text(f"{FIRST}/api/leaderboard")).to_be_visible()
    page.goto(f"{address}/organiser/events/final/present")
    page.wait_for_event("response", lambda reply: reply.url.endswith("/position"))
    assert wrong == []

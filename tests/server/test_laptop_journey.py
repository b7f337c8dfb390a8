"""A student's whole way on a laptop, by keyboard alone: from sign-up to the leaderboard, with only a link."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import tomlkit
from playwright.sync_api import expect

from tests.browser import UPRIGHT, fits_its_width
from tests.server.live import BIDS, Server
from tests.support import wait_until

pytest_plugins = ["tests.browser"]
pytestmark = pytest.mark.slow


def tab_to(page, locator):
    for _ in range(60):
        if locator.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {locator}")


def new_laptop():
    """Returns a shell's environment with no judger, in which pip finds the other packages installed."""
    home = Path("home").absolute()
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(home / ".venvs/judger")}))
    packages.mkdir(parents=True)
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not re.search(
            r"judger|^pip\b|^setuptools|^pkg_res|^_distutils|django|ninja|\.pth$|__pyc", path.name
        ):
            (packages / path.name).symlink_to(path)
    (home / "bin").mkdir()
    (home / "bin/python3").symlink_to(os.path.realpath(sys.executable))
    return {
        "HOME": str(home),
        "PATH": f"{home}/bin:/usr/bin:/bin",
        "PIP_NO_INDEX": "1",
        "PIP_NO_COMPILE": "0",
    }


def test_from_a_link_to_the_leaderboard(database_url, page):
    Path("contest").mkdir()
    settings = {"title": "AI 2027", "game": str(BIDS), "share_game": True, "public": False}
    Path("contest/contest.toml").write_text(tomlkit.dumps(settings | {"house_bots": ["sample:random"]}))
    shell = {"env": new_laptop(), "cwd": "home", "shell": True, "text": True, "stdin": subprocess.DEVNULL}

    def typed(command):
        done = subprocess.run(command, capture_output=True, timeout=300, **shell)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with Server("contest") as server:
        page.goto(f"{server.address}/sign-up/")
        fields = {"username": "ada", "password1": "correct horse", "password2": "correct horse"}
        for name, text in (fields | {"team_name": "Adders"}).items():
            tab_to(page, page.locator(f"[name={name}]"))
            page.keyboard.type(text)
        page.keyboard.press("Enter")
        page.wait_for_url("**/start/")
        page.context.grant_permissions(["clipboard-read"])
        commands = []
        for button in page.locator("#on-unix [data-copy]").all():
            tab_to(page, button)
            page.keyboard.press("Enter")
            expect(button).to_have_text("Copied")
            commands.append(page.evaluate("navigator.clipboard.readText()").strip())
        page.set_viewport_size(UPRIGHT)
        assert fits_its_width(page)
        install, start = commands
        assert "Successfully installed judger-" in typed(install)

        active = ". ~/.venvs/judger/bin/activate &&"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(f"{active} exec {start}", **shell, **pipes) as starting:
            try:
                _, address, code = (starting.stderr.readline() for _ in range(3))
                page.goto(address.strip())
                tab_to(page, page.get_by_label("The code in your terminal"))
                page.keyboard.type(code.partition("code ")[2])  # its newline is Enter
                expect(page.get_by_role("status")).to_contain_text("signed in")
                said, errors = starting.communicate(timeout=120)
            finally:
                starting.kill()
        assert (errors, "not the server's" in said) == ("", False)
        assert "Signed in as ada, of the team Adders" in said and "organiser's code" in said

        enter, match, _, submit = said.partition("Next:\n")[2].splitlines()
        inside = f"{active} {enter} &&"
        assert "judger replay" in typed(f"{inside} {match}")
        compared = typed(f"{inside} judger compare mybot sample:random --games 2 --jobs 1 --json")
        assert json.loads(compared)["games"] == 2
        assert "now active" in typed(f"{inside} {submit}")
        page.goto(server.address)
        expect(page.get_by_role("link", name="Adders")).to_be_visible()
        log = wait_until(lambda: typed(f"{inside} judger fetch --last 1")).strip()
        assert "Round 1" in typed(f"{inside} judger replay {log}")
        typed(f"{inside} judger debug mybot {log}")
        page.goto("about:blank")

"""The docs name only files, headings, commands and flags that exist."""

import re

import click
import pytest

from judger.cli import COMMANDS, judger
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    """Each `judger ...` in a block of code or between backticks, as its command and the rest."""
    text = page.read_text().replace("\\\n", " ")
    lines = [
        line for block in FENCED.findall(text) if block.startswith("```sh") for line in block.split("\n")
    ]
    lines += re.findall(r"^    (judger .*)", prose(page), re.MULTILINE)
    lines += re.findall(r"`([^`]+)`", prose(page))
    for line in lines:
        yield from re.findall(r"(?:^|&&|/bin/)\s*judger ([a-z][a-z-]*)([^#|&]*)", line)


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_commands_have_the_flags_that_are_shown(page):
    for name, rest in commands(page):
        assert name in COMMANDS
        params = judger.get_command(click.Context(judger), name).params
        flags = {flag for param in params for flag in [*param.opts, *param.secondary_opts]}
        assert set(re.findall(r"(?<!\S)--[\w-]+", rest)) <= flags, f"judger {name}{rest}"


def test_every_command_is_shown():
    assert {name for page in PAGES for name, _ in commands(page)} == set(COMMANDS)


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []

"""The rules page's starters and protocol."""

import io
import zipfile

from django.test import Client

from judger.games import find_game
from judger.server.in_force import open_contest


def test_the_rules_page_offers_each_language_that_the_sandbox_has(contest, monkeypatch):
    open_contest(find_game("diamond"))
    monkeypatch.setattr("judger.server.rules_page._languages", {})
    runtime = type(contest.bots_runtime)
    monkeypatch.setattr(runtime, "find", lambda self, tool: None if tool == "cargo" else tool)
    page = Client().get("/rules/").text
    assert "the JavaScript starter" in page and "the Rust starter" not in page
    assert "<h3>Place</h3>" in page and "{&quot;cell&quot;:" in page
    assert Client().get("/starter/rust.zip").status_code == 404
    names = zipfile.ZipFile(io.BytesIO(Client().get("/starter/go.zip").getvalue())).namelist()
    assert {"mybot/go.mod", "mybot/main.go", "mybot/PROTOCOL.md"} <= set(names)

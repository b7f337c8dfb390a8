"""A site says what happened: its plot, its rounds and its wins."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from judger.api import report
from judger.stats.pairs import ELO_LIMIT
from judger.web.rating_plot import Bar, RatingPlot
from tests.runs.scripted import Scripted, play

pytest_plugins = ["tests.browser"]


def text_of(page):
    return re.sub(r"\s+", " ", re.sub("<[^>]*>", " ", (report("run").site / page).read_text("utf-8")))


def test_the_plot_draws_every_bot_where_it_is(page):
    rows = play(["strong", "weak", "third", "dead"], {"games": 24})["standings"]
    assert rows[-1]["score"] == 0
    page.goto((report(Path("run").absolute()).site / "index.html").as_uri())
    drawn = page.eval_on_selector_all(
        "#standings td.plot > svg",
        """plots => plots.map(plot => {
            const [zero, bar] = [...plot.querySelectorAll("line")], at = (length) => length.baseVal.value;
            const dot = at(plot.querySelector("circle").cx) - at(zero.x1);
            const ends = [bar.x1, bar.x2].map((end) => at(end) - at(zero.x1));
            return [dot, ...ends, getComputedStyle(bar).strokeLinecap];
        })""",
    )
    pixels = drawn[0][0] / rows[0]["rating"]
    for row, (*places, cap) in zip(rows, drawn, strict=True):
        expected = [pixels * row[key] for key in ("rating", "rating_low", "rating_high")]
        assert places == pytest.approx(expected, abs=0.2) and cap == "butt"


def test_an_interval_with_no_end_runs_off_the_plot():
    rows = [
        SimpleNamespace(rating=600, rating_low=300, rating_high=ELO_LIMIT),
        SimpleNamespace(rating=-600, rating_low=-ELO_LIMIT, rating_high=-300),
    ]
    assert list(map(RatingPlot(rows).bar, rows)) == [Bar(72, 100, False, True), Bar(0, 28, True, False)]


def test_a_swiss_round_says_who_rests():
    rests = play(["strong", "weak", "third"], {"format": "swiss", "rounds": 3})["rests"]
    assert len(rests) == 3
    for number, names in enumerate(rests, 1):
        assert re.findall(r"(\w+) rests", text_of(f"round-{number}.html")) == names


def test_a_level_duel_says_why_it_has_its_winner():
    bots = [f"bot{n}" for n in range(9)]
    play(bots, {"format": "knockout", "games": 2}, Scripted(scores=lambda names, luck: [0, 0]))
    text = text_of("index.html")
    assert text.count("wins as the better seed") == 8 and "Round of 16" in text


def test_allies_who_come_first_have_won():
    allied = Scripted(scores=lambda names, luck: [name in ("strong", "weak") for name in names])
    play(["strong", "weak", "third", "fourth"], {"game": "netroboter", "seats": 4, "games": 4}, allied)
    page = (report("run").site / "bot-1.html").read_text("utf-8")
    assert set(re.findall(r'class="tag (\w+)"', page)) == {"win"}

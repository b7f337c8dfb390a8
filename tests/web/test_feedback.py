"""Feedback is named so that the platform takes it back."""

import os
import zipfile
from pathlib import Path

import pytest

from judger.api import CallerError, report
from judger.web.feedback import _FeedbackNotes, _Replay
from tests.runs.runs import digit_bot
from tests.runs.scripted import Scripted, play


class WithRefusals(Scripted):
    def collect(self, seconds):
        [(ticket, result)] = super().collect(seconds)
        for player in result["players"] if result else ():
            player["refusals"] = {}
        return [(ticket, result)]


def feedback_for(*children):
    for number, child in enumerate(children):
        digit_bot(f"export/{child}", f"b{number:02}")
    play([], {"handins": "export", "games": 2}, WithRefusals())
    return report("run", feedback="out", jobs=1).feedback


@pytest.mark.parametrize("joint", ["_", "_/", "/"])
def test_moodle_gets_folders_that_end_at_its_own_words(joint):
    feedback_for(*(f"{owner}_assignsubmission_file{joint}bot.sh" for owner in ("Al_11", "Bo Li_12")))
    pages = sorted(Path("out").glob("*/feedback.html"))
    assert [page.parent.name for page in pages] == [
        f"{x}_assignsubmission_file_" for x in ("Al_11", "Bo Li_12")
    ]


@pytest.mark.parametrize(
    "starts", [("al_11_501_", "bo_li_LATE_12_502_"), ("LATE_anon_Qk9Lm_502_", "anon_aB3xZ_501_")]
)
def test_canvas_gets_one_file_for_each_student(starts):
    places = feedback_for(*(f"{start}bot.sh" for start in starts))
    assert report("run", feedback="out", jobs=1).feedback == places
    assert sorted(os.listdir("out")) == [f"{start}feedback.zip" for start in starts]
    for name, place in places.items():
        assert f"Feedback for {name}" in zipfile.Path(place, "feedback.html").read_text("utf-8")
    place.write_text("the teacher's own")
    with pytest.raises(CallerError, match="not earlier feedback"):
        report("run", feedback="out")


@pytest.mark.parametrize(("places", "title"), [((1, 1, 3, 3), "Its best win"), ((1, 1), "Its best draw")])
def test_a_shared_first_place_is_a_win_unless_all_share_it(places, title):
    class Game:
        players = [{"verdict": "OK", "refusals": {}, "place": place} for place in places]  # noqa: RUF012
        result = {"winner": None, "players": players}  # noqa: RUF012

    (notes := _FeedbackNotes()).add(Game, _Replay("1", Path(), 0, None), 0)
    assert [why for why, _ in notes.replays()] == [title]

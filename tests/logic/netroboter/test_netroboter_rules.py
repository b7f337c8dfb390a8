import random

import pytest

from judger_logic.netroboter import dealer, frame, wire
from judger_logic.netroboter.rules import BORDERS, DOWN, LEFT, RIGHT, TOKENS, UP, wall_beside
from tests.logic.netroboter.example import PPR, SLIDES, aimed_at


def test_the_example_prints_back_with_the_same_content_in_the_grammars_order():
    for position in (wire.decode_position(PPR), dealer.example_board()):
        words = wire.encode_position(position).split()
        assert sorted(words) == sorted(PPR.split())
        assert "".join(word[0] for word in words[1:]) == "V" * 57 + "H" * 57 + "PC" + "P" * 15 + "RRRR"


def test_a_frame_holds_the_whole_position():
    position = frame.position_in(frame.position_fields(aimed_at("jc")))
    assert sorted(wire.encode_position(position).split()) == sorted(PPR.split())


def test_a_blocked_slide_is_an_error_and_does_not_count():
    position = aimed_at("jc")
    assert {("j", DOWN), ("j", LEFT), ("j", RIGHT)}.isdisjoint(position.legal_actions())
    with pytest.raises(ValueError, match=r"yellow robot at \(16,1\) is blocked and cannot slide left"):
        position.apply(("j", LEFT))
    assert position.moves == 0


def test_reversing_is_allowed_and_a_copy_is_independent():
    position = aimed_at("jc")
    twin = position.copy()
    twin.apply(("j", UP))
    assert (twin.robots["j"], position.robots["j"]) == ((16, 5), (16, 1))
    twin.apply(("j", DOWN))
    assert (twin.robots, twin.moves) == (position.robots, 2)


@pytest.mark.parametrize(("token", "finishers"), [("ss", "rvbj"), ("bt", "b")])
def test_only_the_targets_colour_wins_but_any_for_the_spiral(token, finishers):
    for colour in "rvbj":
        position = aimed_at(token)
        position.robots[colour] = position.goal
        assert position.is_solved == (colour in finishers)


@pytest.mark.parametrize("seed", range(30))
def test_made_boards_have_the_examples_structure(seed):
    position = dealer.random_board(random.Random(seed))
    walls = position.board.walls
    assert sorted(position.tokens) == sorted(TOKENS) == sorted(SLIDES)
    assert len({*position.tokens.values(), *position.robots.values(), *dealer.CENTRE}) == 17 + 4 + 4
    for cell in position.tokens.values():
        up, down, left, right = (wall_beside(cell, way) in walls for way in range(4))
        assert up != down and left != right
    assert {"V0708", "V0709", "V0908", "V0909", "H0807", "H0809", "H0907", "H0909"} < set(
        wire.encode_position(position).split()
    )
    for axis, across in (("V", 2), ("H", 1)):
        inner = [wall for wall in walls - BORDERS if wall[0] == axis]
        assert len(inner) == 17 + 4 + 4
        assert sum(wall[across] in (1, 16) for wall in inner) == 4


def test_a_target_is_never_dealt_one_move_away_nor_twice_running():
    last = aimed_at("jc")
    last.robots |= {"b": (6, 3), "r": (3, 2)}
    dealt = {dealer.next_round(last, random.Random(seed)).target for seed in range(300)}
    assert set(TOKENS) - dealt == {"jc", "br", "rc"}


def test_a_board_with_nothing_to_deal_is_replaced():
    last = aimed_at("jc")
    last.tokens = {"jc": last.goal}
    position = dealer.next_round(last, random.Random(1))
    assert len(position.tokens) == 17 and position.board.walls != last.board.walls


@pytest.mark.parametrize(
    "text",
    [
        "CS_PRO 8",
        "CS_PRO 007",
        'CS_NICK "4nn13 C0rdy"',
        'CS_NICK "Zoé"',
        "CS_CHAT en_un_mot",
        'CS_CHAT "a b"',
    ],
)
def test_well_formed_requests(text):
    assert " ".join(wire.decode_request(text + "\r\n")) == text


@pytest.mark.parametrize(
    "text",
    [
        "", "SC_SEL r", "CS_SEL s", "CS_DIR 4", "CS_PRO", "CS_PRO 0", "CS_PRO -1", "CS_PRO ٣", "CS_PRO 1000",
        "CS_RAZ 1", "CS_NICK fky", 'CS_NICK " "', 'CS_NICK "a"b"', "CS_CHAT two words", 'CS_CHAT "\x1b[2J"',
        'CS_CHAT "a\nSC_ERR"', "CS_CHAT " + "a" * 201,
    ],
    ids=lambda text: text[:16],
)  # fmt: skip
def test_malformed_requests(text):
    with pytest.raises(ValueError, match="CS_"):
        wire.decode_request(text)


def test_any_text_can_be_quoted_as_a_phrase():
    for start in range(0, 0x3100, 150):
        text = "".join(map(chr, range(start, start + 250)))
        assert wire.decode_request(f"CS_CHAT {wire.quote(text, wire.MAX_PHRASE)}")[0] == "CS_CHAT"

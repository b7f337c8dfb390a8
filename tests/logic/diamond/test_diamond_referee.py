import json

import pytest

from judger_logic.diamond import client, view
from judger_logic.diamond.referee import GAME, MAX_MISTAKES
from judger_logic.referee import Failed, Listen, Message, Player, Refuse, Send, Show, Start

BAD_REPLIES = [
    '{"cell":13}', '{"cell":-1}', '{"cell":true}', '{"cell":1.0}', '{"cell":"1"}', '{"cell":NaN}',
    '{"cell":' + "9" * 900 + "}", "[" * 1000, "7", "{}", "",
]  # fmt: skip


def start(seed=1, remote=False):
    referee = GAME.referee()
    return referee, referee.handle(Start([Player("a", remote), Player("b", remote)], seed, {}), 0)


def play_through(seed):
    referee, commands = start(seed)
    for cell in range(12):
        commands += referee.handle(Message(cell % 2, json.dumps({"cell": cell})), 0)
    return commands


def only(kind, commands):
    return [command for command in commands if isinstance(command, kind)]


def test_each_state_goes_to_the_mover_alone_and_shows_one_pawn():
    sends = only(Send, play_through(1))
    pawn = json.loads(sends[0].body)["pawn"]
    assert sends[0].body == f'{{"camp":0,"round":0,"pawn":{pawn},"board":[{",".join(["null"] * 13)}]}}'
    assert json.loads(sends[1].body)["board"][0] == [0, pawn]
    assert [send.seat for send in sends] == [0, 1] * 6


def test_the_seed_shuffles_each_side_separately():
    pawns = [json.loads(send.body)["pawn"] for send in only(Send, play_through(1))]
    assert sorted(pawns[::2]) == sorted(pawns[1::2]) == [1, 2, 3, 4, 5, 6]
    assert pawns[::2] != pawns[1::2]
    assert play_through(1) == play_through(1) != play_through(2)


def test_the_lower_total_gets_the_higher_score():
    seen = set()
    for seed in range(30):
        finish = play_through(seed)[-1]
        blue, red = finish.summary["totals"]
        assert finish.scores == ([0.5, 0.5] if blue == red else [blue < red, red < blue])
        seen.add(finish.scores[0])
    assert seen == {0, 0.5, 1}


@pytest.mark.parametrize("text", BAD_REPLIES, ids=lambda text: text[:14])
def test_a_bad_reply_loses_for_a_bot_and_is_asked_again_over_tcp(text):
    referee, _ = start()
    refusal, finish = referee.handle(Message(0, text), 0)
    assert (finish.scores, finish.verdicts) == ([0, 1], {0: ("IA", refusal.reason)})

    referee, first = start(remote=True)
    refusal, error, state, listen = referee.handle(Message(0, text), 0)
    assert isinstance(refusal, Refuse)
    assert json.loads(error.body) == {"error": refusal.reason}
    assert [state] == only(Send, first)
    assert listen == Listen(0, 1024, None)


def test_mistakes_over_tcp_have_an_end():
    referee, _ = start(remote=True)
    for _ in range(MAX_MISTAKES):
        assert isinstance(referee.handle(Message(0, "x"), 0)[-1], Listen)
    assert referee.handle(Message(0, "x"), 0)[-1].scores == [0, 1]


def test_leaving_loses_even_in_the_rivals_turn():
    referee, _ = start(remote=True)
    [finish] = referee.handle(Failed(1, "RE"), 0)
    assert (finish.scores, finish.reason, finish.summary) == ([1, 0], "red left the game", {"totals": None})


def words(lines):
    return "\n".join("".join(text for text, _ in line) for line in lines)


def test_the_view_reads_without_colour():
    frames = [json.loads(show.frame) for show in only(Show, play_through(1))]
    blue, red = frames[0]["pawn"], frames[1]["pawn"]
    assert f"[B{blue}]  <R{red}>  ( 2)" in words(view.draw(frames[2]))
    assert "the lower total wins" in words(view.draw(frames[-1]))
    assert view.describe(frames[1], 1, "", frames[2]) == f"Red places its {red} on cell 1"


def test_a_person_places_with_one_key_and_only_in_turn():
    console = client.console("ann")
    assert console.press("a") == []
    console.hear(only(Send, play_through(1))[1].body, 0)
    assert console.press("a") == []
    assert "That cell is taken" in words(console.draw(0))
    assert console.press("up") == []
    assert console.press("m") == ['{"cell":12}']
    assert console.press("b") == []

import json

import pytest

from judger_logic.miracle import opening
from judger_logic.miracle.board import ABYSS, BARRACKS, distance, mirror
from judger_logic.miracle.referee import MiracleReferee
from judger_logic.referee import Failed, Finish, Listen, Message, Player, Refuse, Round, Send, Show, Start
from tests.logic.miracle.games import CREATURES, as_message, cell, init, message, self_play, started_referee

START = Start([Player("a"), Player("b", remote=True)], 0, {"opening": 0})
PLAYER = "[[[%d,0,6,5,0,0,0,[-1,-1,-1]]],%d,2,[[1,6,[]],[0,%d,[]],[2,3,[]]],[%s]]"
STATE = (
    '{"map":{"units":[%s],"barracks":[-1,-1,-1,-1],"miracles":[30,30]},"players":[%s,%s],"round":0,"camp":0}'
)
FIRST = STATE % ("", PLAYER % (0, 2, 3, ""), PLAYER % (1, 2, 3, ""))


def test_each_camp_in_turn_has_ten_seconds_for_its_deck_and_then_round_0_opens():
    referee = MiracleReferee()
    assert referee.handle(START, 0) == [Send(0, '{"camp":0}'), Listen(0, 1024, 10)]
    assert referee.handle(Message(0, init(0)), 0) == [Send(1, '{"camp":1}'), Listen(1, 1024, 10)]
    commands = referee.handle(Message(1, init(1)), 0)
    assert commands == [Round(0), Show(FIRST), Send(0, FIRST), Listen(0, 1024, 3)]
    assert commands[1].frame is commands[2].body


def test_an_accepted_action_is_shown_and_answered_on_the_same_clock():
    referee, _ = started_referee()
    summon = message(0, 0, "summon", type="Archer", level=1, position=[-6, 6, 0])
    archer = "[3,0,0,2,1,2,2,[3,4],3,4,[-6,6,0],1,0,1,0,0,0,0]"
    state = STATE % (archer, PLAYER % (0, 0, 2, "3"), PLAYER % (1, 2, 3, ""))
    assert referee.handle(Message(0, summon), 0) == [Show(state), Send(0, state), Listen(0, 1024)]


def test_an_illegal_action_gets_the_same_state_on_the_same_clock():
    referee, _ = started_referee()
    refusal, *rest = referee.handle(Message(0, message(0, 0, "move", mover=3, position=[0, 0, 0])), 0)
    assert (type(refusal), refusal.code) == (Refuse, "no such unit")
    assert rest == [Send(0, FIRST), Listen(0, 1024)]


def test_endround_opens_the_rivals_round_on_a_new_clock():
    referee, _ = started_referee()
    state = FIRST.replace('"round":0,"camp":0', '"round":1,"camp":1')
    commands = referee.handle(Message(0, message(0, 0, "endround")), 0)
    assert commands == [Round(1), Show(state), Send(1, state), Listen(1, 1024, 3)]


@pytest.mark.parametrize("camp", [0, 1])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda camp: init(camp, creatures=["Archer", "Archer", "Priest"]), "3 different names"),
        (lambda camp: init(camp, creatures=["Archer", "Inferno", "Priest"]), "3 different names"),
        (lambda camp: init(camp, creatures=["Archer", "Priest"]), "3 different names"),
        (lambda camp: init(camp, creatures=[*CREATURES, "Priest"]), "3 different names"),
        (lambda camp: init(camp, creatures=[[], {}, 1]), "3 different names"),
        (lambda camp: init(camp, artifact="holylight"), "one name from HolyLight"),
        (lambda camp: init(1 - camp), '"player"'),
        (lambda camp: message(camp, 0, "endround"), 'must be "init"'),
        (lambda camp: "", "JSON object"),
    ],
)
def test_a_bad_init_loses_0_to_1_with_its_cause(camp, text, cause):
    referee = MiracleReferee()
    referee.handle(START, 0)
    if camp:
        referee.handle(Message(0, init(0)), 0)
    finish = referee.handle(Message(camp, text(camp)), 0)[-1]
    assert (finish.scores[camp], finish.scores[1 - camp]) == (0, 1)
    assert finish.verdicts[camp][0] == "IA"
    assert cause in finish.verdicts[camp][1]


@pytest.mark.parametrize("verdict", ["RE", "TLE", "MLE", "OLE"])
def test_a_failure_scores_0_and_gives_the_rival_its_own_score_plus_1(verdict):
    early = MiracleReferee()
    early.handle(START, 0)
    assert early.handle(Failed(0, verdict), 0)[-1].scores == [0, 1]
    referee, _ = started_referee()
    referee.state.miracles = [5, 28]
    assert referee.handle(Failed(1, verdict), 0)[-1].scores == [2001, 0]


def test_the_last_blow_is_shown_but_not_sent():
    referee, _ = started_referee(opening=1)
    state = referee.state
    state.miracles[1] = 1
    state.units[3] = state.units[3]._replace(pos=cell(6, -6))
    show, finish = referee.handle(Message(0, message(0, 0, "attack", attacker=3, target=1)), 0)
    assert json.loads(show.frame)["map"]["miracles"] == [30, 0]
    assert (finish.scores, finish.reason) == ([30000, 0], "the miracle of camp 1 fell in round 0")


@pytest.mark.parametrize("seed", range(4))
def test_the_referee_and_the_simulator_play_the_same_game(seed):
    referee = None
    for game, action in self_play(seed):
        if referee is None:
            decks = [(side.artifact.name, [stock.type for stock in side.stocks]) for side in game.sides]
            referee, commands = started_referee(decks=decks)
        assert Send(game.camp, game.to_state()) in commands
        commands = referee.handle(Message(game.camp, as_message(game, action)), 0)
    assert isinstance(commands[-1], Finish)
    assert tuple(commands[-1].scores) == game.final_scores


def test_an_opening_gives_each_camp_its_own_creatures_from_its_copies_on_mirrored_cells():
    decks = [("HolyLight", CREATURES), ("WindBlessing", ("Priest", "FrostDragon", "Archer"))]
    state = started_referee(seed=5, opening=1, decks=decks)[0].state
    units = list(state.units.values())
    assert [unit.card.type for unit in units] == [*decks[0][1], *decks[1][1]]
    assert {unit.card.level for unit in units} == {1}
    assert [mirror(unit.pos) for unit in units[:3]] == [unit.pos for unit in units[3:]]
    assert [stock.free for stock in state.sides[0].stocks] == [5, 2, 2]
    assert [(side.mana, side.summoned) for side in state.sides] == [(2, ()), (2, ())]
    swapped = started_referee(seed=5, opening=1, decks=decks[::-1])[0].state
    assert [unit.pos for unit in swapped.units.values()] == [unit.pos for unit in units]


def test_opening_units_start_out_of_the_rivals_range_and_off_the_barracks():
    assert min(distance(a, mirror(b)) for a in opening.CELLS for b in opening.CELLS) == 5
    assert not set(opening.CELLS) & {*ABYSS, *BARRACKS}


def test_there_are_more_than_ten_thousand_openings():
    assert len({tuple(opening.opening_cells(seed)) for seed in range(11_000)}) > 10_000

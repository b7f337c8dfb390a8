import json
import math
import random

import pytest

from judger_logic import referee as interface
from judger_logic.netroboter import client, dealer, roster, view
from judger_logic.netroboter.referee import GAME
from tests.logic.netroboter.example import PPR, SLIDES, aimed_at, requests

WIN = requests(SLIDES["jc"])


class Game:
    """Drives a referee as a match does, and keeps what it asked for."""

    def __init__(self, players=2, remote=True, rounds=17, opening=0, seed=1):
        self.referee = GAME.referee()
        self.listens, self.timer, self.frames, self.finish = {}, None, [], None
        options = {"rounds": rounds, "opening": opening}
        self.first = self.event(interface.Start([interface.Player("x", remote)] * players, seed, options))

    def event(self, event, now=0.0):
        """What seat 0 is sent."""
        assert not self.finish
        if isinstance(event, interface.Message | interface.Failed):
            del self.listens[event.seat]
        self.commands = self.referee.handle(event, now)
        for command in self.commands:
            match command:
                case interface.Listen():
                    self.listens[command.seat] = command
                case interface.Ignore(seat):
                    self.listens.pop(seat, None)
                case interface.SetTimer(_, seconds):
                    self.timer = seconds
                case interface.Show(frame):
                    self.frames.append(json.loads(frame))
                case interface.Finish():
                    self.finish = command
        return self.sent(0)

    def sent(self, seat):
        return [c.body for c in self.commands if isinstance(c, interface.Send) and c.seat == seat]

    def say(self, seat, *texts, now=0.0):
        return [line for text in texts for line in self.event(interface.Message(seat, text), now)]

    def ring(self):
        assert self.timer
        return self.event(interface.TimerEnded("bidding"))

    @property
    def frame(self):
        return self.frames[-1]


def test_the_first_board_is_the_example_unless_openings_are_on():
    assert sorted(Game().first[0].split()) == sorted(PPR.split())
    assert Game(opening=1).first == Game(opening=1).first != Game(opening=1, seed=2).first


@pytest.mark.parametrize("token", SLIDES)
def test_the_known_solutions_give_the_known_lines(token, monkeypatch):
    monkeypatch.setattr(dealer, "example_board", lambda: aimed_at(token))
    game, slides = Game(players=1), SLIDES[token]
    game.say(0, f"CS_PRO {len(slides)}")
    *lines, deal = game.say(0, *requests(slides))
    assert lines == [*(f"SC_DEP {slide}" for slide in slides), 'SC_SCO "player 0" 1']
    assert f"R{slides[-1][0]}{slides[-1][2:]}" in deal
    assert token not in game.frame["tokens"]


def test_the_lowest_bid_plays_first_and_the_earlier_of_equal_ones():
    game = Game(players=4)
    assert game.say(0, "CS_PRO 12", now=10) == ['SC_PRO "player 0" 12 0.0']
    game.say(2, "CS_PRO 7", now=12.561)
    assert game.say(0, "CS_PRO 7", now=15.6) == ['SC_PRO "player 2" 7 2.56 "player 0" 7 5.6']
    game.say(1, "CS_PRO 5", now=16)
    assert game.say(3, "CS_ABD") == ['SC_JOU "player 1"']
    assert game.say(1, "CS_ABD")[-1] == 'SC_JOU "player 2"'
    assert game.say(2, "CS_ABD")[-1] == 'SC_JOU "player 0"'


@pytest.mark.parametrize(("remote", "timers"), [(True, (180, 60, 60)), (False, (10, 2, 5))])
def test_only_the_first_bid_starts_the_timer(remote, timers):
    game = Game(remote=remote)
    game.say(0, "CS_CHAT hi")
    game.say(1, "CS_CHAT hi")
    assert game.timer == timers[0]
    game.say(0, "CS_PRO 9")
    assert game.timer == timers[1]
    game.say(0, "CS_PRO 8")
    assert not any(isinstance(command, interface.SetTimer) for command in game.commands)
    assert game.ring() == ['SC_JOU "player 0"']
    assert (game.timer, game.listens[0].seconds, game.listens[1].optional) == (None, timers[2], True)
    game.say(0, "CS_CHAT stalling")
    assert game.listens[0].seconds is None


def test_no_timer_runs_until_every_bot_has_spoken():
    game = Game(remote=False)
    game.say(0, "CS_PRO 9")
    assert (game.timer, game.listens[1].seconds) == (None, 5)
    game.say(1, 'CS_NICK "late"')
    assert (game.timer, game.listens[1].seconds) == (2, math.inf)


def test_without_a_bid_the_target_is_put_back():
    game = Game()
    [deal] = game.ring()
    assert "Pjc1507" in deal and game.frame["round"] == 2


@pytest.mark.parametrize(
    "event",
    [
        interface.Message(1, "CS_DIR 2"),
        interface.Message(1, "CS_ABD"),
        interface.Failed(1, "TLE"),
        interface.Failed(1, "RE"),
    ],
)
def test_a_failed_turn_puts_the_robots_back_for_the_next_bidder(event):
    game = Game()
    game.say(0, "CS_PRO 7")
    game.say(1, "CS_PRO 2", "CS_SEL v", "CS_DIR 0")
    assert game.event(event)[-2:] == [*game.first, 'SC_JOU "player 0"']
    assert game.say(0, "CS_DIR 0") == ["SC_ERR"]
    game.say(0, *WIN)
    assert game.frame["scores"] == [1, 0]


def test_starting_over_zeroes_the_count():
    game = Game(players=1, rounds=1)
    game.say(0, "CS_PRO 7", *WIN[:-2])
    assert game.say(0, "CS_RAZ") == game.first
    game.say(0, *WIN)
    assert game.finish.scores == [1]


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ([], "hello"),
        ([], "CS_SEL r"),
        ([], "CS_DIR 0"),
        ([], "CS_RAZ"),
        ([], 'CS_NICK "player 1"'),
        ([(0, "CS_PRO 5")], "CS_PRO 5"),
        ([(0, "CS_PRO 5")], "CS_ABD"),
        ([(0, "CS_PRO 5"), (1, "CS_PRO 4")], "CS_PRO 3"),
        ([(0, "CS_PRO 5"), (1, "CS_PRO 4"), (1, "CS_SEL r")], "CS_DIR 0"),
        ([(0, "CS_PRO 5"), (1, "CS_ABD"), (0, "CS_SEL j")], "CS_DIR 1"),
    ],
)
def test_a_message_out_of_place_gets_an_error_and_changes_nothing(before, text):
    game = Game()
    for seat, earlier in before:
        game.say(seat, earlier)
    frames = len(game.frames)
    assert game.say(0, text) == ["SC_ERR"]
    assert (game.sent(1), len(game.frames)) == ([], frames)


def test_chat_and_renaming_reach_everyone_in_anothers_turn():
    game = Game()
    game.say(0, "CS_PRO 7")
    game.say(1, "CS_ABD")
    assert game.say(1, 'CS_NICK "fky"', 'CS_CHAT "good luck"', "CS_CHAT en_un_mot") == [
        'SC_NICK "player 1" "fky"',
        'SC_CHAT "fky" "good luck"',
        'SC_CHAT "fky" en_un_mot',
    ]


def test_a_newcomer_gets_a_free_name_and_the_game_as_it_stands():
    game = Game(players=1)
    game.say(0, 'CS_NICK "player 1"', "CS_PRO 7", *WIN[:2])
    game.event(interface.Joined(1, interface.Player("x", True)))
    board, *news = game.sent(1)
    assert "Rv1506" in board
    assert news == ['SC_PRO "player 1" 7 0.0', 'SC_JOU "player 1"']
    assert game.say(1, "CS_CHAT hi") == ['SC_CHAT "player 2" hi']


def test_a_chatterer_is_muted_and_then_put_out():
    game = Game(remote=False, rounds=1)
    heard = game.say(1, *["CS_CHAT blah"] * (roster.MAX_MESSAGES + 1))
    assert len(heard) == roster.MAX_ANNOUNCEMENTS and 1 not in game.listens
    game.say(0, "CS_ABD")
    assert game.finish.verdicts[1][0] == "OLE"


def test_a_bot_that_keeps_everyone_waiting_is_put_out():
    game = Game(remote=False, rounds=4)
    for _ in range(roster.MAX_LAPSES):
        game.say(1, "CS_CHAT soon")
        game.say(0, "CS_ABD")
        game.ring()
    game.say(0, "CS_ABD")
    assert game.finish.verdicts[1][0] == "TLE"


def test_a_silent_person_stays_but_is_not_waited_for_until_they_speak():
    game = Game()
    for _ in range(roster.MAX_LAPSES):
        game.ring()
    assert game.say(0, "CS_ABD")[0].startswith("PPR")
    game.say(1, "CS_CHAT back")
    assert game.say(0, "CS_ABD") == []


def test_the_game_ends_when_the_last_guest_leaves():
    game = Game(players=1, remote=False)
    game.event(interface.Joined(1, interface.Player("x", True)))
    game.event(interface.Failed(1, "RE"))
    assert game.finish.scores == [0, 0]


@pytest.mark.parametrize("seed", range(25))
def test_any_order_of_events_ends_and_can_be_shown(seed):
    rng = random.Random(seed)
    game = Game(players=rng.randint(1, 8), remote=seed % 2 == 0, rounds=6, seed=seed)
    texts = [*requests(SLIDES["bt"]), "CS_PRO 2", "CS_PRO 9", "CS_ABD", "CS_RAZ", 'CS_NICK "a"', "?"]
    console, shown = client.console("a"), game.first
    while not game.finish:
        assert set(game.listens) == set(range(len(game.frame["scores"]))) - set(game.frame["out"])
        for line in shown:
            console.hear(line, 0)
        seat, before, luck = rng.choice(list(game.listens)), game.frame, rng.random()
        if luck < 0.02 and game.timer:
            shown = game.ring()
        elif luck < 0.025:
            shown = game.event(interface.Failed(seat, rng.choice(["RE", "TLE"])))
        else:
            shown = game.say(seat, text := rng.choice(texts))
            assert view.describe(before, seat, text, game.frame)
    for lines in (view.draw(game.frame), console.draw(0)):
        assert len(lines) <= 23
        assert max(sum(len(text) for text, _ in line) for line in lines) <= 80


def test_a_person_renames_talks_bids_and_wins_with_keys():
    game, console = Game(), client.console("player 1")

    def send(lines):
        for line in game.say(0, *lines):
            send(console.hear(line, 0))

    def press(*keys):
        for key in keys:
            send(console.press(key))
        return "\n".join("".join(text for text, _ in line) for line in console.draw(0))

    game.say(1, "CS_ABD")
    send(console.hear(game.first[0], 0))
    assert "player 1 2: hi all" in press(*"thi, all!x", "backspace", "enter")
    assert "YOUR TURN" in press("7", "enter")
    assert "Pick a robot first" in press("up")
    assert "0/7 moves" in press("r", "left", "z")
    assert "player 1 2 now has 1" in press("g", "up", "left", "y", "left", "up", "left", "down", "right")

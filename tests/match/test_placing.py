"""Bots share the match's core unless they need more, since the other cores belong to other matches."""

from types import SimpleNamespace

import pytest

from judger.match.seat import Seat
from judger.match.timekeeper import CHECK_SECONDS, Timekeeper

GAP = 2 * CHECK_SECONDS  # after which a check is surely due


class Worker(Seat):
    send = receive = place = None
    cpu, is_awake = 0.0, False

    def usage(self):
        return self.cpu, 0.0

    def is_working(self):
        return self.is_awake

    def move_to(self, place):
        self.place = place


class Match:
    def __init__(self, monkeypatch):
        self.now = 0.0
        monkeypatch.setattr("judger.match.timekeeper.time", SimpleNamespace(monotonic=lambda: self.now))
        self.keeper, self.seats = Timekeeper(time_scale=1), [Worker(), Worker()]
        self.clocks = [self.keeper.add(seat) for seat in self.seats]

    def turn(self, asked, cpu):
        """Play a turn with one check in it. `cpu` is the work of each seat that is awake at the check."""
        for number in asked:
            self.keeper.reset(self.clocks[number], 9)
            self.keeper.run(self.clocks[number])
        self.now += GAP
        for number, seat in enumerate(self.seats):
            seat.cpu, seat.is_awake = seat.cpu + cpu.get(number, 0), number in cpu
        assert self.keeper.check()
        for number in asked:
            self.keeper.answered(self.clocks[number])
            self.keeper.pause(self.clocks[number])
        return [seat.place for seat in self.seats]


@pytest.fixture
def match(monkeypatch):
    return Match(monkeypatch)


def test_bots_that_take_turns_share_even_if_the_last_has_not_yet_gone_to_sleep(match):
    assert [match.turn([n % 2], {n % 2: GAP, 1 - n % 2: 0}) for n in range(4)] == [[0, 0]] * 4


def test_bots_that_answer_at_once_share_even_if_both_are_asked(match):
    assert [match.turn([0, 1], {0: 0.0002, 1: 0.0002}) for _ in range(30)] == [[0, 0]] * 30


@pytest.mark.parametrize("asked", [[], [0], [0, 1]])
def test_bots_that_think_at_the_same_time_swap_two_cores(match, asked):
    assert [match.turn(asked, {0: GAP / 2, 1: GAP / 2}) for _ in range(3)] == [[1, 0], [0, 1], [1, 0]]


def test_they_come_back_as_soon_as_their_overlap_was_short(match):
    for _ in range(20):
        match.turn([0], {0: GAP})
    for _ in range(3):
        match.turn([0], {0: GAP / 2, 1: GAP / 2})
    match.turn([1], {1: GAP})  # whose clock takes over what it has used
    later = [match.turn([0], {0: GAP}) for _ in range(4)]
    assert later[0] != [0, 0] and later[-2:] == [[0, 0]] * 2

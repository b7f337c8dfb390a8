"""Nim for judger.learn. Action 0 takes one stone, and action 2 takes three."""

ACTIONS = 3
OBSERVATION_SHAPE = (2,)
OBSERVATION_RANGE = (0, 29)
CPP_HEADER, CPP_CLASS = "learning.hpp", "Nim"  # only for batches


def new_game(seed, seats):
    return {"pile": 20 + seed % 10, "turn": 0}


def seat_to_act(position):
    return position["turn"] % 2 if position["pile"] else None


def observe(position, seat):
    return [position["pile"], seat_to_act(position) == seat]


def legal_indices(position):
    return range(min(ACTIONS, position["pile"]))


def play(position, index):
    position["pile"] -= index + 1
    position["turn"] += 1


def rewards(position):
    return [1, -1] if position["turn"] % 2 else [-1, 1]


# These two let a bot be the rival.


def position_in(referee, seat):
    return {"pile": referee.pile, "turn": referee.turn + (referee.pile == 0)}


def message_for(position, index):
    return str(index + 1)

"""What the referee and the bots say to each other, which is the same in all of OpenSpiel's games."""

from dataclasses import dataclass

from judger_logic.messages import Messages, Turn, any_of


@dataclass
class State:
    """It is your turn. Answer with one of `actions`."""

    seat: int  # yours, from 0
    observation: str  # what you see now, as OpenSpiel writes it
    information_state: str  # where something is hidden: all that you know, if OpenSpiel can say
    missed: list[str]  # where it cannot: what you saw after each move since your last turn
    played: list[int]  # where nothing is hidden: the actions since you were last asked, chance's too
    actions: list[int]  # those that are legal now
    names: list[str]  # of those actions
    seconds: float  # for this turn


MESSAGES = Messages(to_bot=State, from_bot=int, turns=[Turn(State, "seconds", starter=any_of("actions"))])

"""Runs a bot against a simulator, in this process and with no judger, for unit tests."""

from collections.abc import Callable
from unittest.mock import patch

from judger_logic.miracle.actions import Action, EndRound, IllegalAction
from judger_logic.miracle.parser import parse_action
from judger_sdk import connection
from judger_sdk.miracle.ai_client import AiClient
from judger_sdk.miracle.simulator import Simulator


class _NoMoreStates(BaseException):
    """Unwinds `play`, as the end of input does in a match."""


def play_round(bot: Callable[[], AiClient], simulator: Simulator, *, strict: bool = True) -> list[Action]:
    """Make a new bot, have it `play` the simulator's current round, and return its accepted actions.

    The simulator moves on with them. The closing `EndRound()` is applied but not listed.
    An illegal action raises `IllegalAction`; if not `strict`, it is refused as in a match.
    """
    camp, round_number = simulator.camp, simulator.round
    unread = [f'{{"camp":{camp}}}', simulator.to_state()]
    actions: list[Action] = []

    def read_text() -> str:
        if unread:
            return unread.pop(0)
        if simulator.final_scores or simulator.round != round_number:
            raise _NoMoreStates
        raise RuntimeError("The bot waits for a state that will never come; in a match it would time out.")

    def send_text(text: str) -> None:
        try:
            action = parse_action(text, camp, round_number)
            simulator.apply(action)
        except IllegalAction:
            if strict:
                raise
        else:
            if not isinstance(action, EndRound):
                actions.append(action)
        if simulator.round == round_number and not simulator.final_scores:
            unread.append(simulator.to_state())

    with patch.multiple(connection, read_text=read_text, send_text=send_text):
        client = bot()
        with patch.object(connection, "send_text"):  # the simulator has its decks already
            client.choose_cards()
        client._session.ledger.kill_points = simulator.kill_points.copy()
        client._session.ledger.highest_id = simulator.next_id - 1
        try:
            client.update_game_info()
            client.play()
            client.end_round()
        except _NoMoreStates:
            pass
    return actions

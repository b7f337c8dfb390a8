"""What an `AiClient` remembers of its match, kept apart from the attributes of the author's class."""

from __future__ import annotations

import json

from judger_sdk import connection
from judger_sdk.miracle.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from judger_sdk.miracle.simulator import Simulator


class Outcome:
    """What became of an action: it is true if the action was accepted.

    If not, `reason` says why and `code` names the kind of fault.
    """

    def __init__(self, code: str = "", reason: str = "") -> None:
        self.accepted = not code
        self.code = code
        self.reason = reason

    def __bool__(self) -> bool:
        return self.accepted

    def __repr__(self) -> str:
        return "accepted" if self.accepted else f"refused ({self.code}): {self.reason}"


class Session:
    def __init__(self) -> None:
        """Read the first message."""
        self.camp: int = json.loads(connection.read_text())["camp"]
        self.text = ""  # of the newest state
        self.round_is_new = False  # in that state
        self.sent_deck = False
        self.ended_round = -1
        self.ledger = Ledger()
        self._frame: Any = None
        self._position: Simulator | None = None

    def read_state(self) -> Any:
        self.text = connection.read_text()
        frame = json.loads(self.text)
        self.round_is_new = self._frame is None or frame["round"] != self._frame["round"]
        self._frame, self._position = frame, None
        self.ledger.record(frame)
        return frame

    def send(self, round_number: int, operation: str, parameters: dict[str, Any]) -> str:
        message = {
            "player": self.camp,
            "round": round_number,
            "operation_type": operation,
            "operation_parameters": parameters,
        }
        text = _encode(message)
        connection.send_text(text)
        return text

    def position(self) -> Simulator:
        """Return the newest state under the rules. It is shared, so copy it before a change."""
        from judger_sdk.miracle.simulator import Simulator

        if self._frame is None:
            raise RuntimeError("There is no state yet: call update_game_info() first, or do this in play().")
        if self._position is None:
            self._position = Simulator.from_state(self._frame, self.ledger)
        return self._position

    def explain_refusal(self, text: str) -> Outcome:
        """Ask the referee's own rules why an action was refused, since the wire gives no reason."""
        from judger_logic.miracle.actions import IllegalAction
        from judger_logic.miracle.parser import parse_action

        position = self.position().copy()
        try:
            position.apply(parse_action(text, self.camp, position.round))
        except IllegalAction as illegal:
            return Outcome(illegal.code, illegal.reason)
        return Outcome("unknown", "The judger refused an action that our rules allow.")


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"An action cannot hold a {type(value).__name__}. Pass a unit or an artifact by its .id.")


_encode = json.JSONEncoder(default=_plain).encode

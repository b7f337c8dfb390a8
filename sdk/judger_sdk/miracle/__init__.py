"""Write a Miracle bot: subclass `AiClient`, give it a `play`, and call `run` (docs/sdk.md)."""

from judger_sdk.annotate import mark, note
from judger_sdk.miracle import ai_client, calculator, card, gameunit
from judger_sdk.miracle.ai_client import AiClient, read_opt, send_opt
from judger_sdk.miracle.gameunit import Pos, Unit
from judger_sdk.miracle.session import Outcome
from judger_sdk.params import param

__all__ = [
    "Action", "AiClient", "Attack", "Deck", "EndRound", "IllegalAction", "Move", "Outcome", "Piece", "Pos",
    "Simulator", "Summon", "Surrender", "Unit", "Use", "ai_client", "calculator", "card", "gameunit", "mark",
    "note", "param", "read_opt", "send_opt",
]  # fmt: skip

# A bot starts once for every game, so the rules, and `typing` with them, load only if it asks for them.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from judger_logic.miracle.actions import (
        Action,
        Attack,
        Deck,
        EndRound,
        IllegalAction,
        Move,
        Summon,
        Surrender,
        Use,
    )
    from judger_logic.miracle.state import Piece
    from judger_sdk.miracle.simulator import Simulator
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from judger_logic.miracle import actions
        from judger_sdk.miracle import simulator

        return getattr(actions if hasattr(actions, name) else simulator, name)

"""Plays a game's referee with no processes."""

from collections import deque
from importlib.util import find_spec

from judger.match.settings import make_settings
from judger_logic.referee import Failed, Finish, Message, Player, Send, Start, Verdict
from tests.support import require


def require_library(module):
    require(find_spec(module), f"needs {module}; docs/libraries.md says how to install it")


def commands_of(game, seats, seed, answer, **options):
    """Play a match, and list all its commands. `answer(seat, text)` gives a message or a `Verdict`."""
    settings = make_settings(game, options=options)
    referee, bank, commands = settings.game.referee(), settings.game.bank, []
    players = [Player.at(seat, False) for seat in range(seats)]
    events = deque([Start(players, seed, settings.all_options(), bank=bank)])
    while not (commands and isinstance(commands[-1], Finish)):
        for command in referee.handle(events.popleft(), 0.0):
            commands.append(command)
            if isinstance(command, Send):
                said = answer(command.seat, command.body)
                is_failure = isinstance(said, Verdict)
                events.append(
                    Failed(command.seat, said) if is_failure else Message(command.seat, said, 0, bank)
                )
    return commands

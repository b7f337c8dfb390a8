"""Finds an example of each kind of a game's messages."""

from collections import defaultdict, deque
from contextlib import suppress
from typing import Any

from judger.errors import GameFault
from judger.games.game import ResolvedGame
from judger.games.maps import choose_maps
from judger.kits.declared import Declared
from judger_logic.codec import Codec, make_record
from judger_logic.referee import Event, Finish, Listen, Message, Player, Send, SetBank, Start
from judger_logic.shapes import Shape

_EVENTS = 6  # a few moves in, a state has something to show

Examples = dict[Shape, str]


def examples_of(game: ResolvedGame, declared: Declared) -> tuple[Examples, Examples]:
    """Return the text of each kind of message to a bot, and of each from it.

    It is the declared example, or else one from the start of a game between starters, or else made up.
    """
    messages = declared.messages
    sent: Examples = {}
    answered: Examples = {}
    with suppress(GameFault, ValueError, LookupError):  # `judger check` says what is wrong with such a game
        _rehearse(game, declared, sent, answered)
    for codec, found in ((messages.to_bot, sent), (messages.from_bot, answered)):
        for kind in codec.shape.alternatives:
            given = [example for example in messages.examples if type(example) is kind.cls]
            if given or kind not in found:
                with suppress(ValueError, AssertionError):  # a class may refuse what we make up
                    found[kind] = codec.encode(given[0] if given else _made_up(kind))
    return sent, answered


def _rehearse(game: ResolvedGame, declared: Declared, sent: Examples, answered: Examples) -> None:
    """Play the first moves with the real referee, and keep the last message of each kind."""
    to_bot, from_bot = declared.messages.to_bot, declared.messages.from_bot
    answers = {case.shape: case.answer for case in declared.cases}
    options = {name: option.default for name, option in (game.options or {}).items()}
    players = [Player.at(seat, False) for seat in range(game.seats[0])]
    options |= {"opening": 1} if game.has_openings else {}
    map = next(iter(choose_maps((), game.map_files[:1])), None)
    events: deque[Event] = deque([Start(players, 1, options, map, game.bank)])
    banks = [game.bank] * len(players)
    referee, ready = game.referee(), defaultdict[int, deque[str]](deque)
    for _ in range(_EVENTS):
        for command in referee.handle(events.popleft(), 0.0) if events else ():
            if isinstance(command, Send) and isinstance(command.body, str):
                message = to_bot.decode(command.body)
                sent[kind := _kind_of(message, to_bot)] = command.body
                if answer := answers[kind]:
                    action = answer.evaluate(message)
                    answered[_kind_of(action, from_bot)] = text = from_bot.encode(action)
                    ready[command.seat].append(text)
            elif isinstance(command, Listen) and ready[command.seat]:
                events.append(Message(command.seat, ready[command.seat].popleft(), 0.0, banks[command.seat]))
            elif isinstance(command, SetBank):
                banks[command.seat] = command.seconds
            elif isinstance(command, Finish):
                return


def _kind_of(message: Any, codec: Codec) -> Shape:
    return next((kind for kind in codec.shape.alternatives if type(message) is kind.cls), codec.shape)


def _made_up(shape: Shape) -> Any:
    """Make a plain value of a shape."""
    parts = [_made_up(part) for part in shape.parts]
    match shape.kind:
        case "enum" | "constant":
            return shape.choices[0].value
        case "optional":
            return parts[0]
        case "list":
            return parts * (shape.length or 1)
        case "dict":
            return {parts[0]: parts[1]}
        case "record":
            return make_record(shape, {field.name: _made_up(field.shape) for field in shape.fields})
        case "union":
            return _made_up(shape.alternatives[0])
    return {"int": 1, "float": 0.5, "bool": True, "str": "text"}.get(shape.kind)

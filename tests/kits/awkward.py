"""Messages with every kind of value, and with names and comments that each language might trip over."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Any, Literal, NamedTuple

from judger_logic.messages import Quoted


class Option(Enum):
    r"""Ends a comment */ or starts one /* with \u000a, <b>, @param, ??/ and "quotes" and a last \ """

    SELF = "self"  # ''this'' ends in a backslash \
    NONE = 'say "hi" \\ ??!'
    ÉTÉ = "été"
    北 = "北"


class Level(IntEnum):
    LOW = -1
    HUGE = 2**62 + 1


class String(NamedTuple):
    """- a list, or is it
    not?
    """

    type: int
    wait: str | None


@dataclass
class OptionNone:
    pass


@dataclass
class Json:
    kind: Literal[7]
    value: float


@dataclass
class Game:
    kind: Literal["game"]
    json: Any


@dataclass
class Awkward:
    class_: int
    from_: list[list[float]]
    self: bool
    func: dict[str, list[String | None]]
    new: dict[int, Option]
    default: dict[Option, Level]
    max_hp: tuple[int, int]
    maxHp: list[bool]
    größe: str
    得分: Literal["a-b", "2nd", "", "a b"]
    constructor: list[Json | Game | OptionNone]
    to_json: Json | Game | None
    errno: int | None = None
    static: list[str] = field(default_factory=lambda: ["a\n"])
    hash_code: Option = Option.ÉTÉ


AWKWARD = [
    Awkward(
        2**63 - 1,
        [[0.1, -1e300, 5e-324, 3.0], []],
        True,
        {"__proto__": [None, String(-(2**63), '\0\t\r\n"\\/\u2028 😀')], '北"': [], "": [String(0, None)]},
        {-5: Option.NONE, 2**60 + 1: Option.北},
        {Option.ÉTÉ: Level.HUGE, Option.SELF: Level.LOW},
        (2**53 + 1, -(2**53) - 1),
        [False, True],
        "12345678901234567890 <é> &",
        "2nd",
        [OptionNone(), Game("game", {"a": [1, None, True, "x", 2**60 + 1, 0.5], "b": {}}), Json(7, 1.5)],
        Game("game", None),
        0,
    ),
    Awkward(0, [], False, {}, {}, {}, (0, 0), [], "x" * 200_000, "", [], None, static=[]),
]

# A starter's answer that spells every kind of value.
LITERAL = Awkward(
    -3, [[0.5, 2]], True, {"é": [None, String(1, "a")]}, {1: Option.NONE}, {Option.SELF: Level.HUGE},
    (2**53 + 1, 0), [], 'a "b" \\ ??!', "a b", [OptionNone(), Game("game", {"a": [1]})], Json(7, 1.0),
)  # fmt: skip


@dataclass
class Ask:
    asks: Literal["literal"]


class Order(NamedTuple):
    unit: int
    level: Level
    name: Quoted


@dataclass
class Orders:
    verb: Literal["DO"]
    is_late: bool
    orders: list[Order]

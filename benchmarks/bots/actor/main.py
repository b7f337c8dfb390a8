"""The soak's bot. It plays any of its games legally, and before one of its moves does a deed of deeds.py."""

import os
import sys

PARAMS = eval(os.environ["JUDGER_PARAMS"])  # numbers and words; importing json would double its cost
DECK = '{"artifacts":["HolyLight"],"creatures":["Archer","Swordsman","Priest"]}'


def field(text: str, name: str) -> str:
    return text.partition(f'"{name}":')[2].replace("}", ",").partition(",")[0].strip()


def answer(text: str) -> str | None:
    if PARAMS["game"] == "diamond":
        cells = text.partition('"board":[')[2].replace(",", "").replace("null", "_").replace("]", "")
        return '{"cell":%d}' % [mark for mark in cells if mark in "_["].index("_")  # noqa: UP031
    if PARAMS["game"] == "miracle":
        number = field(text, "round")
        action = '"endround","operation_parameters":{}' if number else f'"init","operation_parameters":{DECK}'
        return f'{{"player":{PARAMS["seat"]},"round":{number or 0},"operation_type":{action}}}'
    if PARAMS["game"] == "netroboter":
        return "CS_ABD" if text.startswith("PPR") else None
    return "wait" if PARAMS["game"] == "folder" else "1"


def main() -> None:
    moves = 0
    while size := sys.stdin.buffer.read(6):
        if (move := answer(sys.stdin.buffer.read(int(size)).decode())) is None:
            continue
        if moves == PARAMS.get("move"):
            move = getattr(__import__("deeds"), PARAMS["deed"])(PARAMS) or move
        os.write(1, len(move).to_bytes(4, "big") + move.encode())
        moves += 1


if __name__ == "__main__":
    main()

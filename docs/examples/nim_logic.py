"""Nim as an outside logic. Take 1 to 3 stones in turn; whoever takes the last one wins."""

import json
import struct
import sys
from typing import Any


def read() -> Any:
    (length,) = struct.unpack(">i", sys.stdin.buffer.read(4))
    return json.loads(sys.stdin.buffer.read(length))


def write(**message: object) -> None:
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(struct.pack(">ii", len(body), -1) + body)
    sys.stdout.buffer.flush()


def finish(winner: int, verdicts: list[str]) -> None:
    scores = {seat: int(seat == winner) for seat in (0, 1)}
    write(state=-1, end_info=json.dumps(scores), end_state=json.dumps(verdicts))


def main() -> None:
    pile = 20 + read()["config"]["random_seed"] % 10
    write(state=0, time=1, length=16)
    for turn in range(pile):
        seat = turn % 2
        write(state=turn + 1, listen=[seat], player=[seat], content=[f"{len(str(pile)):06}{pile}"])
        answer = read()
        if answer["player"] != seat or answer["content"] not in ["1", "2", "3"][:pile]:
            return finish(1 - seat, ["IA" if other == seat else "OK" for other in (0, 1)])
        pile -= int(answer["content"])
        if pile == 0:
            return finish(seat, ["OK", "OK"])
    return None


main()

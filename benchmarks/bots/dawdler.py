"""A Miracle bot that pads each round with illegal actions and prints.

`padding.txt` beside it says how many messages it sends in a round, which sets the length of the match.
"""

import json
import sys
from pathlib import Path

DECK: dict[str, list[str]] = {"artifacts": ["HolyLight"], "creatures": ["Archer", "Swordsman", "Priest"]}
MESSAGES = int(Path("padding.txt").read_text())

sent = 0
while header := sys.stdin.buffer.read(6):
    state = json.loads(sys.stdin.buffer.read(int(header)))
    operation, parameters = "init", DECK
    if "round" in state:
        sent += 1
        print("message", sent, file=sys.stderr)
        operation, parameters = "move" if sent % MESSAGES else "endround", {"mover": [str(sent)]}
    action = {"player": state["camp"], "round": state.get("round", 0), "operation_type": operation}
    body = json.dumps({**action, "operation_parameters": parameters}).encode()
    sys.stdout.buffer.write(len(body).to_bytes(4, "big") + body)
    sys.stdout.buffer.flush()

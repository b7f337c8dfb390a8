"""A Miracle bot that only ends its rounds, with nothing but the standard library."""

import json
import sys

DECK = {"artifacts": ["HolyLight"], "creatures": ["Archer", "Swordsman", "Priest"]}

while header := sys.stdin.buffer.read(6):
    state = json.loads(sys.stdin.buffer.read(int(header)))
    action = {
        "player": state["camp"],
        "round": state.get("round", 0),
        "operation_type": "endround" if "round" in state else "init",
        "operation_parameters": {} if "round" in state else DECK,
    }
    body = json.dumps(action).encode()
    sys.stdout.buffer.write(len(body).to_bytes(4, "big") + body)
    sys.stdout.buffer.flush()

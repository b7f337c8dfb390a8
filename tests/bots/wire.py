"""Miracle's wire format by hand, shared by the bots here. They misbehave in their first round."""

import json
import sys

DECK = {"artifacts": ["HolyLight"], "creatures": ["Archer", "Swordsman", "Priest"]}


def read():
    header = sys.stdin.buffer.read(6)
    if not header:
        sys.exit()
    return json.loads(sys.stdin.buffer.read(int(header)))


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def send(body):
    write(len(body).to_bytes(4, "big") + body)


def act(state, operation, **parameters):
    message = {
        "player": state["camp"],
        "round": state.get("round", 0),
        "operation_type": operation,
        "operation_parameters": parameters,
    }
    send(json.dumps(message).encode())


def first_round():
    act(read(), "init", **DECK)
    return read()


def idle(state):
    while True:
        act(state, "endround")
        state = read()

import os

import wire

state = wire.first_round()
while state["round"] < 98:
    wire.act(state, "endround")
    state = wire.read()
wire.act(state, "endround")
os._exit(3)

import wire

state = wire.first_round()
while True:
    wire.act(state, "move", mover=99, position=[0, 0, 0])
    state = wire.read()

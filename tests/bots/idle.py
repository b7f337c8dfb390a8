import wire

wire.idle(wire.first_round())

import wire

wire.first_round()
wire.write((1025).to_bytes(4, "big", signed=True))
wire.read()

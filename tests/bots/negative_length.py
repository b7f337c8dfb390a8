import wire

wire.first_round()
wire.write((-5).to_bytes(4, "big", signed=True))
wire.read()

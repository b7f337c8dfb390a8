import wire

wire.first_round()
wire.write((2**31 - 1).to_bytes(4, "big", signed=True))
wire.read()

import wire

wire.first_round()
hoard = bytearray(3 << 30)

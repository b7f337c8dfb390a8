import wire

wire.first_round()
hoard = bytearray(1 << 60)

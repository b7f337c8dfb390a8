import wire

wire.first_round()
while True:
    wire.write(b"\0\0\0\x02{}" * 1000)

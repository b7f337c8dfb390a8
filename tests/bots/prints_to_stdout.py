import wire

wire.first_round()
print("hi")
wire.read()

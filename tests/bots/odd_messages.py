import wire

state = wire.first_round()
for body in (b"\xff\xfe{", b"", b'{"round":NaN}', b"[" * 1000, b'{"round":' + b"9" * 900 + b"}"):
    wire.send(body)
    assert wire.read() == state
wire.idle(state)

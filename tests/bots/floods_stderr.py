import sys

import wire

state = wire.first_round()
print("the start", file=sys.stderr, flush=True)
for _ in range(200):
    sys.stderr.buffer.write((b"x" * 1023 + b"\n") * 1024)
print("the end", file=sys.stderr, flush=True)
wire.idle(state)

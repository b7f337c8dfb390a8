import time

import wire

wire.first_round()
wire.write(b"\0\0\0\x50{")
time.sleep(60)

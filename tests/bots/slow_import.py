import time

import wire

time.sleep(3)
wire.idle(wire.first_round())

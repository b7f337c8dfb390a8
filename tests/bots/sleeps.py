import time

import wire

wire.first_round()
time.sleep(60)

import time

import wire

wire.first_round()
hoard = [b"x" * (10 << 20) for _ in range(30)]
time.sleep(60)

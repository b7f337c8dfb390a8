import time

import wire

wire.first_round()
while time.process_time() < 60:
    pass

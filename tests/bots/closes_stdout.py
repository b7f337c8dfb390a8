import os
import time

import wire

wire.first_round()
os.close(1)
time.sleep(60)

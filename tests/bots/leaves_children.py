import contextlib
import os
import signal
import time

import wire

signal.signal(signal.SIGTERM, signal.SIG_IGN)
state = wire.first_round()
for detach in (False, True):
    with contextlib.suppress(PermissionError):
        if os.fork() == 0:
            if detach:
                os.setsid()
                if os.fork():
                    os._exit(0)
            time.sleep(120)
            os._exit(0)
try:
    wire.idle(state)
finally:
    time.sleep(120)

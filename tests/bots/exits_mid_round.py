import sys

import wire

wire.first_round()
print("that is enough", file=sys.stderr)

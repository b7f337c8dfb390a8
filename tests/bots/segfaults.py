import ctypes

import wire

wire.first_round()
ctypes.string_at(0)

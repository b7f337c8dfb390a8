"""What both ends of the logic protocol (docs/protocols.md) must agree on."""

import struct

from judger_logic.referee import Verdict

TO_LOGIC = struct.Struct(">i")  # a frame's header: the length of its body
FROM_LOGIC = struct.Struct(">ii")  # the length, and the target
JUDGER = -1  # as a target, or as the `player` who reports a failure
MAX_FRAME = 16 << 20  # bytes in a body
ERRORS = {Verdict.RE: (0, "runError"), Verdict.TLE: (1, "timeOutError"), Verdict.OLE: (2, "outputLimitError")}

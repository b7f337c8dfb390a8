"""The calls on pipes, sockets and the keyboard that differ between systems. posix.py describes them."""

import sys

if sys.platform == "win32":
    from judger.pipes import windows as _system
else:
    from judger.pipes import posix as _system

read, write, unblock = _system.read, _system.write, _system.unblock
read_waiting, pollable = _system.read_waiting, _system.pollable
hand_on, take_over = _system.hand_on, _system.take_over
single_keys = _system.single_keys
ChildPipes = _system.ChildPipes

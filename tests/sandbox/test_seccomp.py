"""The filter for each architecture, whichever this machine is, run by a small BPF interpreter."""

import errno
import struct

import pytest

from judger.sandbox import seccomp, syscalls

ALLOW, KILL, FAIL = 0x7FFF0000, 0x80000000, 0x50000


def decide(program, architecture, number, *arguments):
    data = struct.pack("=iIQ6Q", number, architecture, 0, *arguments, *[0] * (6 - len(arguments)))
    instructions, at, value = list(struct.iter_unpack("=HBBI", program)), 0, 0
    while True:
        code, if_true, if_false, constant = instructions[at]
        at += 1
        if code == 0x06:
            return constant
        if code == 0x20:
            [value] = struct.unpack_from("=I", data, constant)
        elif code == 0x54:
            value &= constant
        else:
            at += if_true if {0x15: value == constant, 0x35: value >= constant}[code] else if_false


@pytest.mark.parametrize(("column", "architecture"), seccomp._MACHINES.values())
def test_it_allows_only_what_is_listed(monkeypatch, column, architecture):
    monkeypatch.setattr(seccomp, "_machine", lambda: (column, architecture))
    program = seccomp.build_filter.__wrapped__(seccomp.Policy(False, False, False, only_signal=77))
    harmless = {numbers[column] for numbers in syscalls.HARMLESS.values()} - {None}
    x32_write = 0x40000001
    allowed = {
        n for n in [*range(600), x32_write] if decide(program, architecture, n, *[2**20 - 1] * 3) == ALLOW
    }
    assert allowed == harmless

    def call(name, *arguments):
        return decide(program, architecture, syscalls.CONDITIONAL[name][column], *arguments)

    assert (call("kill", 77), call("kill", 78)) == (ALLOW, FAIL | errno.EPERM)
    assert (call("clone", 0x3D0F00), call("clone", 17)) == (ALLOW, FAIL | errno.EPERM)
    assert decide(program, 0x40000003, 1) == KILL

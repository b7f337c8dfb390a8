"""The filter for each architecture, whichever this machine is, run by a small BPF interpreter."""

import errno
import itertools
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


@pytest.mark.parametrize("machine", seccomp._MACHINES)
def test_it_allows_only_what_is_listed(machine):
    architecture = seccomp._MACHINES[machine][1]
    program = seccomp.build_filter(seccomp.Policy(False, False, False, only_signal=77, machine=machine))
    # With these arguments a futex is private, and the advice is not to evict.
    harmless = {seccomp.number(name, machine) for name in (*syscalls.HARMLESS, "futex", "madvise")} - {-1}
    x32_write = 0x40000001
    allowed = {
        n for n in [*range(600), x32_write] if decide(program, architecture, n, *[2**20 - 1] * 6) == ALLOW
    }
    assert allowed == harmless

    def call(name, *arguments):
        return decide(program, architecture, seccomp.number(name, machine), *arguments)

    assert (call("kill", 77), call("kill", 78)) == (ALLOW, FAIL | errno.EPERM)
    assert (call("clone", 0x3D0F00), call("clone", 17)) == (ALLOW, FAIL | errno.EPERM)
    assert (call("fcntl", 0, 1), call("fcntl", 0, 6), call("fcntl", 0, 8)) == (
        ALLOW,
        FAIL,
        FAIL | errno.EPERM,
    )
    assert (call("futex", 0, 0), call("futex", 0, 1)) == (ALLOW, FAIL | errno.EPERM)
    assert call("madvise", 0, 0, 21) == FAIL
    assert decide(program, 0x40000003, 1) == KILL


@pytest.mark.parametrize("machine", seccomp._MACHINES)
def test_every_policy_fits_in_a_filter(machine):
    for flags in itertools.product([False, True], repeat=4):
        fork, namespaces, chmod_for_all, cgroup = flags
        policy = seccomp.Policy(fork, namespaces, True, False, 77, False, chmod_for_all, cgroup, machine)
        program = seccomp.build_filter(policy)
        assert decide(program, seccomp._MACHINES[machine][1], seccomp.number("read", machine)) == ALLOW

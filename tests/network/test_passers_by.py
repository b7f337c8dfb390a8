"""Connections that come and go."""

import signal
from contextlib import closing


def test_those_who_give_a_name_and_are_gone_get_no_table(host):
    server = host("diamond")
    server.process.send_signal(signal.SIGSTOP)  # so that each has left before it is let in
    try:
        for number in range(20):
            with closing(server.connect()) as passing:
                passing.send({"nick": f"gone {number}"})
    finally:
        server.process.send_signal(signal.SIGCONT)
    server.player("ann")
    server.player("bob")
    assert server.until("begins") == "Game 1 begins: ann, bob"

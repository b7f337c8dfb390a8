"""The limits that take too long, or too many bytes, to reach through a real server."""

import socket
from contextlib import closing

import pytest

from judger.network import limits
from judger.network.lobby import HandshakeLobby
from judger.network.remote_seat import RemoteSeat
from judger.pipes.poller import Poller
from tests.support import wait_until


@pytest.fixture
def ends():
    with (
        closing(Poller()) as poller,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname(), 60) as client,
    ):
        guest = RemoteSeat(poller, listener.accept()[0], "127.0.0.1")
        yield client, guest, poller
        guest.drop("RE", "the test is over")


def test_one_that_never_reads_is_dropped(ends):
    _, guest, _ = ends
    for _ in range(1000):
        guest.send("x" * 60_000)
    assert guest.is_gone and "1 MB of its input unread" in guest.departure.detail


def test_lines_past_the_rate_wait(ends):
    client, guest, poller = ends
    guest._rate = limits.Rate(burst=2, per_second=0)
    client.sendall(b"a\r\nb\nc\n")
    poller.poll(60)
    assert [guest.receive(1) for _ in range(3)] == [b"a", b"b", None]
    assert guest.departure is None


def test_silence_in_a_game_has_an_end(ends, monkeypatch):
    _, guest, _ = ends
    guest.check_limits()
    assert not guest.is_gone
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
    wait_until(lambda: guest.check_limits() or guest.is_gone)
    assert guest.departure.verdict == "TLE"


def test_one_that_takes_too_long_over_a_name_is_turned_away_and_closed(ends, monkeypatch):
    client, guest, _ = ends
    monkeypatch.setattr(limits, "NICK_SECONDS", 0)
    monkeypatch.setattr(limits, "GOODBYE_SECONDS", 0)
    lobby = HandshakeLobby("any", 2, print)
    lobby.receive(guest)
    wait_until(lambda: lobby.next_guests() or guest.tend() or guest.is_gone)
    with client.makefile() as lines:
        assert lines.read() == '{"can_play":true}\n{"can_play":false}\n'

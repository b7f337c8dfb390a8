"""The limits that take too long, or too many bytes, to reach through a real server."""

import socket
from contextlib import closing

import pytest

from judger.network import limits
from judger.network.lobby import HandshakeLobby, OpenLobby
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
        visitor = RemoteSeat(poller, listener.accept()[0], "127.0.0.1")
        yield client, visitor, poller
        visitor.drop("RE", "the test is over")


def test_one_that_never_reads_is_dropped(ends):
    _, visitor, _ = ends
    for _ in range(1000):
        visitor.send("x" * 60_000)
    assert visitor.is_gone and "1 MB of its input unread" in visitor.departure.detail


def test_lines_past_the_rate_wait(ends):
    client, visitor, poller = ends
    visitor._rate = limits.Rate(burst=2, per_second=0)
    client.sendall(b"a\r\nb\nc\n")
    poller.poll(60)
    assert [visitor.receive(1) for _ in range(3)] == [b"a", b"b", None]
    assert visitor.departure is None


def test_silence_in_a_game_has_an_end(ends, monkeypatch):
    _, visitor, _ = ends
    visitor.check_limits()
    assert not visitor.is_gone
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
    wait_until(lambda: visitor.check_limits() or visitor.is_gone)
    assert visitor.departure.verdict == "TLE"


def test_one_that_takes_too_long_over_a_name_is_turned_away_and_closed(ends, monkeypatch):
    client, visitor, _ = ends
    monkeypatch.setattr(limits, "NICK_SECONDS", 0)
    monkeypatch.setattr(limits, "GOODBYE_SECONDS", 0)
    lobby = HandshakeLobby("any", 2, [])
    lobby.receive(visitor)
    wait_until(lambda: lobby.gather() or visitor.tend() or visitor.is_gone)
    with client.makefile() as lines:
        assert lines.read() == '{"can_play":true}\n{"can_play":false}\n'


def test_an_open_game_has_only_so_many_seats(ends, monkeypatch):
    client, visitor, _ = ends
    monkeypatch.setattr(limits, "MAX_SEATS", 0)
    lobby = OpenLobby()
    lobby.receive(visitor)
    visitor.tend()
    assert not lobby.gather() and client.recv(1) == b""

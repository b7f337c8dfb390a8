import json
import socket
import struct
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from judger.network import limits
from judger_logic.matchlog import read_log
from tests.logic.netroboter.example import PPR, SLIDES, requests
from tests.support import judger, wait_until


def play_diamond(blue, red):
    for cell in range(12):
        mover = (blue, red)[cell % 2]
        assert mover.json()["round"] == cell
        mover.send({"cell": cell}, end="\r\n")
    return blue.rest(), red.rest()


def flood(client, data):
    """Until the server hangs up."""
    with suppress(ConnectionError):
        for _ in range(2000):
            client.socket.sendall(data)
    client.rest()


def test_the_handshake_a_whole_game_and_the_next(host):
    server = host("diamond", "--games", 2, "--tables", 1)
    server.player("ann").close()
    ann, chooser, bob = server.player("ann "), server.connect(), server.connect()
    assert chooser.json() == bob.json() == {"can_play": True}
    for bad in (
        {"nick": "ann"},
        {"nick": ""},
        {"nick": "\x1b[2J"},
        {"nick": 7},
        {"nick": "x" * 33},
        "[" * 999,
    ):
        bob.send(bad)
        answer = bob.json()
        assert answer["accepted"] is False and answer["reason"]
    bob.send({"nick": "鲍勃"})
    assert bob.json() == {"accepted": True}
    assert chooser.rest() == server.connect().rest() == ['{"can_play":false}']

    [ending], [other] = play_diamond(ann, bob)
    assert json.loads(other) == {**json.loads(ending), "seat": 1}
    assert json.loads(ending).items() >= {"seat": 0, "names": ["ann", "鲍勃"]}.items()
    assert json.loads(ending)["position"]["last"] == 11
    blue, red = json.loads(ending)["totals"]
    assert json.loads(ending)["winner"] == (None if blue == red else int(red < blue))
    judger("replay", server.next_log(), "--verify")

    ann, bob = server.player("ann"), server.player("bob")
    state = ann.line()
    ann.send({"cell": 13})
    assert "error" in ann.json() and ann.line() == state
    assert "no such cell" in server.until("Game 2: ann is refused: ")
    bob.close()
    assert ann.json().items() >= {"winner": 0, "totals": None}.items()
    assert server.process.wait(60) == 0


def test_a_misbehaving_player_loses_and_the_server_goes_on(host):
    server = host("diamond")
    good, bad = server.player("good"), server.player("bad")
    flood(bad, b"x\n" * 5000)
    assert server.next_verdicts() == ["OK", "OLE sent more than 64 KB ahead of the game"]
    assert json.loads(good.rest()[-1])["winner"] == 0

    bad, good = server.player("bad"), server.player("good")
    bad.send("x" * 2000, end="")
    assert server.next_verdicts() == ["OLE sent a line of more than 1024 bytes", "OK"]

    bad, good = server.player("bad"), server.player("good")
    bad.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # to reset
    bad.send('{"cell":', end="")
    bad.close()
    assert server.next_verdicts() == ["RE disconnected", "OK"]


def test_a_slow_player_runs_out_of_time(host):
    server = host("diamond", "--time-scale", 0.001)
    slow, good = server.player("slow"), server.player("good")
    slow.send("{", end="")
    assert good.json()["winner"] == 1


def test_a_crowd_in_the_lobby_keeps_nobody_from_playing(host):
    server = host("diamond")
    crowd = [server.connect() for _ in range(limits.MAX_CONNECTIONS + 20)]
    assert {client.line() for client in crowd} == {'{"can_play":true}'}
    assert crowd[0].rest() == []
    crowd[-1].send('{"nick":"half', end="")
    flood(crowd[-2], b"x" * 5000)
    crowd[-3].send(*["{}"] * 100)
    assert len(crowd[-3].rest()) == limits.MAX_NICK_TRIES + 1
    assert all(play_diamond(server.player("ann"), server.player("bob")))


def test_tables_play_at_once(host):
    server = host("diamond", "--games", 2)
    ann, bob, cy, dee = map(server.player, ["ann", "bob", "cy", "dee"])
    assert all(play_diamond(cy, dee))
    server.until("Game 2: ")
    assert all(play_diamond(ann, bob))
    assert server.process.wait(60) == 0


def test_a_name_is_taken_while_its_owner_plays_at_any_table(host):
    server = host("diamond")
    ann, bob, other = server.player("ann"), server.player("bob"), server.connect()
    other.line()
    other.send({"nick": "ann"})
    assert other.json() == {"accepted": False, "reason": "The nickname ann is in use.", "game": "diamond"}
    assert server.until("is refused") == "127.0.0.1 is refused: The nickname ann is in use."
    play_diamond(ann, bob)
    other.send({"nick": "ann", "tell_seat": True})
    assert other.json() == {"accepted": True}
    server.player("bob")
    assert other.json() == {"game": "diamond", "seat": 0, "names": ["ann", "bob"]}


@pytest.mark.slow
def test_a_table_where_nobody_moves_gives_way(host):
    server = host("diamond", "--tables", 2)
    busy, _, idle, _ = map(server.player, "abcd")
    busy.send({"cell": 0})
    wait_until(lambda: time.sleep(0.5) or server.connect().json()["can_play"])
    assert all(play_diamond(server.player("ann"), server.player("bob")))
    assert "Game 2" in server.until("Called off") and len(idle.rest()) == 1


def test_a_hosted_bots_parameters_are_in_the_log(host):
    server = host("diamond", "--bot", "sample:random,depth=3")
    ann = server.player("ann")
    ann.line()
    ann.close()
    assert next(read_log(server.next_log()))["players"][1]["params"] == {"depth": 3}


def test_the_tables_end_with_their_server(host):
    server = host("diamond", "--bot", "sample:random")
    ann = server.player("ann")
    ann.line()
    server.process.kill()
    assert ann.rest() == []


def test_an_open_game_waits_for_its_seats(host):
    server = host("netroboter", "--seats", 3, "--bot", "sample:random")
    ann, bob = server.connect(), server.connect()
    assert server.until("begins") == "Game 1 begins: guest 1, guest 2, random"
    assert ann.line() == bob.line()


def test_idle_connections_keep_nobody_out_of_an_open_game(host):
    server = host("netroboter")
    ann = server.connect()
    ann.until("PPR")
    for _ in range(256):
        server.connect().send("CS_ABD")
    for _ in range(1100):
        server.connect().close()
    bob = server.connect()
    bob.send("CS_CHAT hello")
    assert ann.until("SC_CHAT").endswith("hello") and bob.until("PPR")


@pytest.mark.slow
def test_a_game_that_has_used_up_its_seats_makes_way_for_the_next(host):
    server = host("netroboter")
    first = server.connect()
    for _ in range(limits.MAX_SEATS):
        with closing(server.connect()) as passing:
            assert passing.line().startswith("PPR ")
    first.rest()
    assert server.next_verdicts()[0] == "RE was sent away, as the game had used up its seats"


def test_another_machine_has_a_share_of_the_connections(host):
    server = host("diamond")
    other = server.connect(source="127.0.0.3")
    crowd = [server.connect(source="127.0.0.2") for _ in range(limits.MAX_PER_ADDRESS + 1)]
    assert [client.json() for client in crowd] == [{"can_play": True}] * len(crowd)
    assert crowd[0].rest() == []
    other.send({"nick": "ann"})
    assert [other.json(), other.json()] == [{"can_play": True}, {"accepted": True}]


def test_an_open_lobby_takes_plain_lines_and_latecomers(host):
    server = host("netroboter", "--option", "rounds=1", "--out", "my/logs")
    ann = server.connect()
    assert sorted(ann.line().split()) == sorted(PPR.split())
    ann.send('CS_NICK "Zoé"', "CS_PRO 7", end="\r\n")
    assert ann.until("SC_JOU") == 'SC_JOU "Zoé"'
    bob = server.connect()
    assert bob.line().startswith("PPR ")
    bob.socket.sendall(b'CS_NICK "Zo\xc3\xa9"\n\xff\n\nCS_CHAT hello\n')
    assert ann.line() == 'SC_CHAT "player 1" hello'
    ann.send(*requests(SLIDES["jc"]))
    heard = bob.rest()
    assert heard.count("SC_ERR") == 3
    assert heard[-8:] == [*(f"SC_DEP {slide}" for slide in SLIDES["jc"]), 'SC_SCO "Zoé" 1 "player 1" 0']
    assert server.next_log().parent == Path("my/logs") and not Path("judger-logs").exists()
    judger("replay", "--verify")
    assert 'guest 1 "Zoé" (seat 0) wins, 1 to 0' in judger("replay").stdout
    board = server.connect().line()
    assert board.startswith("PPR ") and sorted(board.split()) != sorted(PPR.split())


def test_a_player_that_is_put_out_is_hung_up_on_and_keeps_its_verdict(host):
    server = host("netroboter", "--bot", "sample:random")
    first = server.connect()
    first.until("PPR")
    stayer, late = server.connect(), server.connect()
    for flooder in (first, late):
        flooder.send(*["?"] * 501)
        assert flooder.rest().count("SC_ERR") == 500
        flooder.close()
    stayer.send("CS_CHAT still_here")
    stayer.until("SC_CHAT")
    stayer.close()
    out = "OLE sent more than 500 messages in one round"
    assert server.next_verdicts() == [out, "OK", "RE disconnected", out]


def test_two_hundred_connections_share_an_open_game(host):
    server = host("netroboter", "--option", "rounds=1")
    crowd = [server.connect() for _ in range(200)]
    assert all(client.line().startswith("PPR ") for client in crowd)
    ann, flooder, endless, *others = crowd
    flood(flooder, b"CS_CHAT spam\n" * 1000)
    flood(endless, b"x" * 5000)
    for client in others[:50]:
        client.close()
    for client in others[50:]:
        client.send("CS_ABD")
    ann.send("CS_PRO 7")
    ann.until("SC_JOU")
    ann.send(*requests(SLIDES["jc"]))
    assert ann.until("SC_SCO") == others[-1].until("SC_SCO")
    verdicts = [verdict.split()[0] for verdict in server.next_verdicts()]
    assert verdicts == ["OK", "OLE", "OLE", *["RE"] * 50, *["OK"] * 147]


def test_wrong_calls_are_explained(host):
    port = host("diamond").address.partition(":")[2]
    assert "Choose another --port" in judger("host", "diamond", "--port", port, status=2).stderr
    Path("file").touch()
    assert "logs in file" in judger("host", "diamond", "--out", "file", "--port", 0, status=2).stderr
    assert "takes 2 bots, not 3" in judger("host", "diamond", "--seats", 3, status=2).stderr
    two_bots = ["--bot", "sample:random"] * 2
    assert "leave no seat" in judger("host", "diamond", "--port", 0, *two_bots, status=2).stderr

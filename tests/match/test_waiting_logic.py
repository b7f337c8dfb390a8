"""After a bot's answer a logic may think, or wait for more. The bot is timed only in the second case."""

import json
import subprocess
from pathlib import Path
from shutil import which

import pytest

from judger.match import logic_process
from judger.replay.logs import verify_log
from judger_logic.matchlog import read_log
from tests.match.test_outside_logic import play, play_files, script, verdicts
from tests.support import JUDGER, require

# Each defines the `read` that `hear` calls.
READY = "import select\nplain = read\ndef read():\n    {}\n    return plain()\n"
WAYS = {
    "blocking": "",
    "unbuffered": "def read(): return json.loads(os.read(0, int.from_bytes(os.read(0, 4), 'big')))\n",
    "select": READY.format("select.select([0], [], [])"),
    "poll": READY.format("p = select.poll(); p.register(0, select.POLLIN); p.poll()"),
    "epoll": READY.format("p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()"),
    "naps": READY.format("while not select.select([0], [], [], 0)[0]: time.sleep(0.2)"),
    "spins": """
os.set_blocking(0, False)
def take(count, data=b""):
    while len(data) < count:
        try: data += os.read(0, count - len(data))
        except BlockingIOError: pass
    return data
def read(): return json.loads(take(int.from_bytes(take(4), "big")))
""",
    "thread": """
import queue, threading
inbox, plain = queue.Queue(), read
def pump():
    while True: inbox.put(plain())
threading.Thread(target=pump, daemon=True).start()
read = inbox.get
sys.exit = lambda: os._exit(0)
""",
    "asyncio": """
import asyncio
loop = asyncio.new_event_loop()
reader = asyncio.StreamReader(loop=loop)
protocol = asyncio.StreamReaderProtocol(reader, loop=loop)
loop.run_until_complete(loop.connect_read_pipe(lambda: protocol, sys.stdin))
def take(count): return loop.run_until_complete(reader.readexactly(count))
def read(): return json.loads(take(int.from_bytes(take(4), "big")))
""",
}
WAYS["thread and naps"] = (
    WAYS["thread"]
    + """
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
def read():
    while inbox.empty(): time.sleep(0.2)
    return inbox.get()
"""
)
WAYS["thread and timeouts"] = (
    WAYS["thread"]
    + """
def read():
    while True:
        try: return inbox.get(timeout=0.1)
        except queue.Empty: pass
"""
)
WAYS["reads and naps"] = WAYS["spins"].replace("BlockingIOError: pass", "BlockingIOError: time.sleep(0.01)")
# A first clock has extra time to start up in, so the tests use the second.
SECOND_CLOCK = "say(state=0, time={}, length={}); listen(1, 0); hear(); raw(0, b'.'); listen(2, 0); hear()\n"
ANSWERS_TWICE = "send(b'a'); os.read(0, 1); send(b'b')\n"
SILENT = ANSWERS_TWICE + "time.sleep(60)"
STUCK = ANSWERS_TWICE + "sys.stdin.read()"  # it forgot to end its turn
REPLIES_AND_WAITS = SECOND_CLOCK.format(0.3, 9) + "raw(0, b'.'); hear(); end(0)"
WAITS = SECOND_CLOCK.format(0.3, 9) + "hear(); end(0)"
LONG_SILENCE, SHORT_SILENCE = 60, 1.5  # in place of the 10 s that a logic may take

NODE = """
let data = Buffer.alloc(0), count = 0;
function say(message) {
  const body = Buffer.from(JSON.stringify(message)), header = Buffer.alloc(8, 255);
  header.writeInt32BE(body.length);
  process.stdout.write(Buffer.concat([header, body]));
}
process.stdin.on("data", (chunk) => {
  data = Buffer.concat([data, chunk]);
  for (let size; data.length >= 4 && data.length >= (size = 4 + data.readInt32BE()); ) {
    JSON.parse(data.subarray(4, size));
    data = data.subarray(size);
    if (++count == 1) say({state: 0, time: 0.5});
    if (count <= 2) say({state: count, listen: [0]});
    if (count == 4) say({state: -1, end_info: {0: 0}});
  }
});
"""
JAVA = """
import java.io.*;
public class Main {
    static DataInputStream in = new DataInputStream(System.in);
    static DataOutputStream out = new DataOutputStream(System.out);
    static void hear() throws IOException { in.readFully(new byte[in.readInt()]); }
    static void say(String text) throws IOException {
        out.writeInt(text.length()); out.writeInt(-1); out.writeBytes(text.replace('\\'', '"')); out.flush();
    }
    public static void main(String[] arguments) throws IOException {
        hear(); say("{'state':0,'time':0.5}");
        say("{'state':1,'listen':[0]}"); hear();
        say("{'state':2,'listen':[0]}"); hear(); hear();
        say("{'state':-1,'end_info':{'0':0}}");
    }
}
"""
GO = """
package main
import ("encoding/binary"; "io"; "os")
func hear() {
    var size int32
    binary.Read(os.Stdin, binary.BigEndian, &size)
    io.ReadFull(os.Stdin, make([]byte, size))
}
func say(text string) {
    binary.Write(os.Stdout, binary.BigEndian, []int32{int32(len(text)), -1})
    os.Stdout.WriteString(text)
}
func main() {
    hear(); say(`{"state":0,"time":0.5}`)
    say(`{"state":1,"listen":[0]}`); hear()
    say(`{"state":2,"listen":[0]}`); hear(); hear()
    say(`{"state":-1,"end_info":{"0":0}}`)
}
"""
NODE_PAUSES = NODE.replace("if (count == 4) say(", "if (count == 3) setTimeout(say, 1600, ")
JAVA_PAUSES = JAVA.replace("hear(); hear();", """hear();
        new Thread(() -> { try { hear(); } catch (IOException end) {} }).start();
        try { Thread.sleep(1600); } catch (InterruptedException never) {}""")  # fmt: skip


@pytest.fixture(autouse=True)
def long_silence(monkeypatch):
    """Make a timeout that is on time come soon, and a late one come much later."""
    monkeypatch.setattr(logic_process, "SILENCE_SECONDS", LONG_SILENCE)
    monkeypatch.setattr(logic_process, "_TIMEOUT_DELAY", 0.1)


@pytest.fixture
def short_silence(monkeypatch):
    monkeypatch.setattr(logic_process, "SILENCE_SECONDS", SHORT_SILENCE)
    monkeypatch.setattr(logic_process, "_LAST_CHANCE_SECONDS", LONG_SILENCE)


def seconds_to_fail(result):
    """Count from the start of the last clock."""
    times = {record.get("type"): record.get("t") for record in read_log(result["log"])}
    return times["failed"] - times["round"]


def assert_timed_out_on_time(result):
    assert verdicts(result) == ["TLE"]
    assert 0.25 < seconds_to_fail(result) < LONG_SILENCE / 2


def assert_timed_out_late(result):
    assert verdicts(result) == ["TLE"]
    assert seconds_to_fail(result) > SHORT_SILENCE - 0.5


def slow_but(*quick):
    return [pytest.param(way, marks=() if way in quick else pytest.mark.slow) for way in WAYS]


@pytest.mark.parametrize("way", slow_but("select", "thread"))
def test_a_silent_bot_times_out_however_the_logic_waits(way):
    result, heard = play(WAYS[way] + REPLIES_AND_WAITS, SILENT)
    assert_timed_out_on_time(result)
    assert json.loads(heard[-1]["content"])["error_log"] == "timeOutError"


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_bot_that_waits_for_a_waiting_logic_times_out_on_time(way):
    assert_timed_out_on_time(play(WAYS[way] + REPLIES_AND_WAITS, STUCK)[0])


@pytest.mark.parametrize(("way", "bot"), [("blocking", STUCK), ("thread", SILENT)], ids=["stuck", "silent"])
def test_a_bot_whose_answer_had_no_reply_times_out_only_after_the_logics_own_time(way, bot, short_silence):
    assert_timed_out_late(play(WAYS[way] + WAITS, bot)[0])


@pytest.mark.slow
def test_a_bot_that_hangs_times_out_on_time_under_a_long_wait_with_a_timeout():
    logic = WAYS["thread"] + "read = lambda: inbox.get(timeout=90)\n" + REPLIES_AND_WAITS
    assert_timed_out_on_time(play(logic, SILENT)[0])


@pytest.mark.slow
def test_of_two_seats_that_have_answered_the_one_that_hangs_times_out(short_silence):
    logic = "say(state=0, time=0.5, length=9); listen(1, 0, 1); hear(); hear()\n"
    logic += "raw(0, b'.'); raw(1, b'.'); listen(2, 0, 1); hear(); hear(); hear(); end(1, 0)"
    assert verdicts(play(logic, STUCK, SILENT)[0]) == ["OK", "TLE"]


def play_under(program, name, source, then):
    require(which(program), f"needs {program}")
    Path("rules").mkdir()
    Path("rules", name).write_text(source)
    bot = script("", f"send(b'a'); time.sleep(0.1); send(b'b'); {then}")[-1]
    return play_files("rules", bot)


@pytest.mark.slow
@pytest.mark.parametrize(
    "logic",
    [("node", "main.js", NODE), ("javac", "Main.java", JAVA), ("go", "main.go", GO)],
    ids=["node", "java", "go"],
)
def test_a_silent_bot_times_out_under_other_runtimes(logic, short_silence):
    assert_timed_out_late(play_under(*logic, "os.read(0, 1)"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "logic", [("node", "main.js", NODE_PAUSES), ("javac", "Main.java", JAVA_PAUSES)], ids=["node", "java"]
)
def test_the_timers_of_other_runtimes_cost_a_bot_nothing(logic):
    assert verdicts(play_under(*logic, "os.read(0, 1)")) == ["OK"]


@pytest.mark.slow
def test_a_silent_bot_times_out_without_proc():
    require(which("bwrap"), "needs bubblewrap, to hide /proc")
    arguments = script(WAYS["epoll"] + REPLIES_AND_WAITS, SILENT)
    command = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/proc", *JUDGER, "match", "--sandbox", "none"]
    result = json.loads(subprocess.check_output([*command, *arguments, "--json"], timeout=60))
    assert verdicts(result) == ["TLE"] and 0.25 < seconds_to_fail(result) < 10


WORK = "began = time.monotonic()\nwhile time.monotonic() < began + 1.6: pass"
PAUSES = {
    "sleeps": ("blocking", "time.sleep(1.6)", 2000),
    "long answers": ("blocking", "time.sleep(1.6)", 1 << 20),
    "unbuffered": ("unbuffered", "time.sleep(1.6)", 2000),
    "an event loop's timer": ("asyncio", "loop.run_until_complete(asyncio.sleep(1.6))", 2000),
    "works beside a reader": ("thread", WORK, 2000),
    "a row of waits": ("thread", "for _ in range(16): time.sleep(0.1)", 2000),
    "sleeps beside one": ("thread", "time.sleep(1.6)", 2000),
    "a timed wait": ("thread", "threading.Event().wait(1.6)", 2000),
    "a select": ("thread", "import select; select.select([], [], [], 1.6)", 2000),
}


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        *((name, "listen(2, 0)") for name in ("sleeps", "a row of waits")),
        *(pytest.param(name, "pass", marks=pytest.mark.slow) for name in PAUSES),
    ],
)
def test_a_logic_that_thinks_for_longer_than_the_clock_costs_the_bot_nothing(name, reply):
    way, pause, length = PAUSES[name]
    logic = WAYS[way] + SECOND_CLOCK.format(1, length) + f"{pause}\nraw(0, b'.'); {reply}; hear(); end(0)"
    result, heard = play(logic, ANSWERS_TWICE + "os.read(0, 1); send(bytes(2000))")
    assert (verdicts(result), heard[-1]["content"]) == (["OK"], "\0" * 2000)
    assert heard[-1]["time"] < 500


@pytest.mark.slow
def test_a_bot_may_leave_while_a_logic_that_reads_ahead_pauses():
    logic = WAYS["thread"] + SECOND_CLOCK.format(0.5, 9) + "threading.Event().wait(1.6); end(0)"
    assert verdicts(play(logic, ANSWERS_TWICE)[0]) == ["OK"]


@pytest.mark.slow
def test_a_crash_in_the_middle_of_a_turn_is_reported_on_time():
    result, _ = play(WAYS["thread and naps"] + REPLIES_AND_WAITS, ANSWERS_TWICE + "1 / 0")
    assert verdicts(result) == ["RE"] and seconds_to_fail(result) < LONG_SILENCE / 2


@pytest.mark.slow
def test_a_logic_that_reads_ahead_gets_no_message_during_its_pause_when_it_is_verified():
    pause = "time.sleep(0.6); raw(0, b'.' if inbox.empty() else b'!'); listen(3, 0); hear(); end(0)"
    play(WAYS["thread"] + SECOND_CLOCK.format(3, 9) + pause, ANSWERS_TWICE + "os.read(0, 1); send(b'c')")
    assert verify_log("log").status == "verified"


def test_an_early_message_waits_while_the_logic_thinks():
    logic = "listen(1, 0); hear(); time.sleep(0.3); listen(2, 1); hear(); listen(3, 0); hear(); end(0, 0)"
    _, heard = play(logic, "send(b'a', b'c')", "send(b'b')")
    assert [message["content"] for message in heard] == ["a", "b", "c"]


def test_the_pauses_between_messages_on_one_clock_add_up():
    logic = SECOND_CLOCK.format(0.5, 9) + "while hear()['player'] == 0: raw(0, b'.')\nend(0)"
    result, heard = play(logic, ANSWERS_TWICE + "while True: time.sleep(0.2); send(b'c'); os.read(0, 1)")
    assert verdicts(result) == ["TLE"] and len(heard) <= 20
    assert verify_log("log").status == "verified"


def test_the_end_states_tell_a_crash_after_the_last_answer_from_leaving():
    logic = "listen(1, 0, 1, 2); hear(); hear(); hear()\n"
    logic += "say(action='request_end_state'); end(1, 1, 1, **hear())"
    result, heard = play(logic, "send(b'a'); 1 / 0", "send(b'b')", "time.sleep(0.7); send(b'c')")
    assert json.loads(heard[-1]["end_state"]) == verdicts(result) == ["RE", "OK", "OK"]
    assert "ZeroDivisionError" in result["players"][0]["detail"]
    assert verify_log("log").status == "verified"

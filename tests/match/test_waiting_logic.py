"""After a bot's answer a logic may think, or wait for more. The bot is timed only in the second case."""

import json
import subprocess
from pathlib import Path
from shutil import which

import pytest

from judger_logic.matchlog import read_log
from tests.match.test_outside_logic import play, script, verdicts
from tests.support import JUDGER, judger, judger_json, require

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
# A first clock has extra time to start up in, so the tests use the second.
SECOND_CLOCK = "say(state=0, time={}, length={}); listen(1, 0); hear(); raw(0, b'.'); listen(2, 0); hear()\n"
ANSWERS_TWICE = "send(b'a'); os.read(0, 1); send(b'b')\n"
SILENT = ANSWERS_TWICE + "time.sleep(60)"
ON_TIME = 5  # seconds, with room for a busy machine; a logic may be silent for ten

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


def assert_timed_out_on_time(result):
    times = {record.get("type"): record.get("t") for record in read_log(result["log"])}
    assert verdicts(result) == ["TLE"]
    assert 0.4 < times["failed"] - times["message"] < ON_TIME


def slow_but(*quick):
    return [pytest.param(way, marks=() if way in quick else pytest.mark.slow) for way in WAYS]


@pytest.mark.parametrize("way", slow_but("select", "thread"))
def test_a_silent_bot_times_out_however_the_logic_waits(way):
    result, heard = play(WAYS[way] + SECOND_CLOCK.format(0.5, 9) + "hear(); end(0)", SILENT)
    assert_timed_out_on_time(result)
    assert json.loads(heard[-1]["content"])["error_log"] == "timeOutError"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "name", "source"),
    [("node", "main.js", NODE), ("javac", "Main.java", JAVA)],
    ids=["node", "java"],
)
def test_a_silent_bot_times_out_under_other_runtimes(program, name, source):
    require(which(program), f"needs {program}")
    Path("rules").mkdir()
    Path("rules", name).write_text(source)
    bot = script("", "send(b'a'); time.sleep(0.1); send(b'b'); time.sleep(60)")[-1]
    assert_timed_out_on_time(judger_json("match", "--logic", "rules", bot))


@pytest.mark.slow
def test_a_silent_bot_times_out_without_proc():
    require(which("bwrap"), "needs bubblewrap, to hide /proc")
    arguments = script(WAYS["epoll"] + SECOND_CLOCK.format(0.5, 9) + "hear(); end(0)", SILENT)
    command = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/proc", *JUDGER, "match", "--sandbox", "none"]
    assert_timed_out_on_time(
        json.loads(subprocess.check_output([*command, *arguments, "--json"], timeout=60))
    )


WORK = "began = time.monotonic()\nwhile time.monotonic() < began + 1.6: pass\n"


@pytest.mark.parametrize(
    ("way", "pause", "length"),
    [
        ("blocking", "time.sleep(1.6)\n", 2000),
        pytest.param("blocking", "time.sleep(1.6)\n", 1 << 20, marks=pytest.mark.slow),
        pytest.param("unbuffered", "time.sleep(1.6)\n", 2000, marks=pytest.mark.slow),
        pytest.param("thread", WORK, 2000, marks=pytest.mark.slow),
        pytest.param("thread", "time.sleep(1.6)\n", 2000, marks=pytest.mark.slow),
    ],
    ids=["sleeps", "long answers", "unbuffered", "works beside a reader", "sleeps beside one"],
)
@pytest.mark.parametrize("reply", ["listen(2, 0)", pytest.param("pass", marks=pytest.mark.slow)])
def test_a_logic_that_thinks_for_longer_than_the_clock_costs_the_bot_nothing(way, pause, length, reply):
    logic = WAYS[way] + SECOND_CLOCK.format(1, length) + f"{pause}raw(0, b'.'); {reply}; hear(); end(0)"
    result, heard = play(logic, ANSWERS_TWICE + "os.read(0, 1); send(bytes(2000))")
    assert (verdicts(result), heard[-1]["content"]) == (["OK"], "\0" * 2000)
    assert heard[-1]["time"] < 500


def test_an_early_message_waits_while_the_logic_thinks():
    logic = "listen(1, 0); hear(); time.sleep(0.3); listen(2, 1); hear(); listen(3, 0); hear(); end(0, 0)"
    _, heard = play(logic, "send(b'a', b'c')", "send(b'b')")
    assert [message["content"] for message in heard] == ["a", "b", "c"]


def test_the_pauses_between_messages_on_one_clock_add_up():
    logic = SECOND_CLOCK.format(0.5, 9) + "while hear()['player'] == 0: raw(0, b'.')\nend(0)"
    result, heard = play(logic, ANSWERS_TWICE + "while True: time.sleep(0.2); send(b'c'); os.read(0, 1)")
    assert verdicts(result) == ["TLE"] and len(heard) <= 20
    assert "Verified" in judger("replay", "--verify").stdout


def test_the_end_states_tell_a_crash_after_the_last_answer_from_leaving():
    logic = "listen(1, 0, 1, 2); hear(); hear(); hear()\n"
    logic += "say(action='request_end_state'); end(1, 1, 1, **hear())"
    result, heard = play(logic, "send(b'a'); 1 / 0", "send(b'b')", "time.sleep(0.7); send(b'c')")
    assert json.loads(heard[-1]["end_state"]) == verdicts(result) == ["RE", "OK", "OK"]
    assert "ZeroDivisionError" in result["players"][0]["detail"]
    assert "Verified" in judger("replay", "--verify").stdout

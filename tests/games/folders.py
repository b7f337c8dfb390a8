"""Games written into the test's folder."""

import shutil
import textwrap
from pathlib import Path

from judger.conformance.stand_ins import play_scripts
from judger.match.settings import make_settings
from tests.support import ROOT

EXAMPLES = ROOT / "docs" / "examples"
NIM_BOT = EXAMPLES / "nim_bot.py"


def nim(folder="nim", old="", new=""):
    """The guide's Nim, with one change to its referee."""
    shutil.copytree(EXAMPLES / "nim", folder, dirs_exist_ok=True)
    referee = Path(folder, "referee.py")
    assert old in referee.read_text()
    referee.write_text(referee.read_text().replace(old, new, 1))
    return folder


def game_with(body, declared="", folder="odd"):
    """A game of two seats whose `handle` has this body."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "referee.py").write_text(
        "import math, sys\nfrom judger_logic.games import *\nfrom judger_logic.referee import *\n"
        f"class Odd:\n    def handle(self, event, now):\n{textwrap.indent(textwrap.dedent(body), ' ' * 8)}\n"
        f"GAME = Game('Odd', Odd, range(2, 3), {declared})\n"
    )
    return folder


def nim_logic(toml=None, folder="nimlogic", prints_input=False):
    """The guide's outside logic, which here also prints and sends a `watch` frame in each turn."""
    Path(folder).mkdir(exist_ok=True)
    source = (EXAMPLES / "nim_logic.py").read_text()
    if prints_input:
        reading = "json.loads(sys.stdin.buffer.read(length))"
        source = source.replace(reading, f"print(heard := {reading}, file=sys.stderr) or heard")
    turn = "        seat = turn % 2\n"
    extra = "        write(watch=json.dumps({'pile': pile}))\n        print('musing', file=sys.stderr)\n"
    Path(folder, "main.py").write_text(source.replace(turn, turn + extra))
    if toml is not None:
        Path(folder, "game.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
    return folder


def play(game, *scripts, seed=123456789, log="log.jsonl.gz", **choices):
    return play_scripts(make_settings(game, **choices), seed, scripts, log, time_scale=1)

"""Builds and plays the generated kits, with the real toolchains."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
from functools import reduce
from operator import or_
from pathlib import Path

import pytest

from judger.bots.files import write_files
from judger.conformance.failure import CheckFailed
from judger.conformance.kits import kit_plays, messages_fit
from judger.conformance.stand_ins import CRASH
from judger.games import find_game
from judger.games.new import write_new_game
from judger.games.template import messages as lanterns
from judger.kits import starters
from judger.kits.declared import declare
from judger.kits.generate import generate_kit
from judger.kits.languages import LANGUAGES
from judger.match.launch import bot_seed
from judger.match.settings import make_settings
from judger_logic.diamond import messages as diamond
from judger_logic.matchlog import read_log
from judger_logic.messages import Messages, Turn, copy_of
from judger_logic.miracle import messages as miracle
from judger_logic.netroboter import messages as netroboter
from tests.games.folders import game_with, play
from tests.kits import awkward
from tests.kits.recorded import recorded
from tests.support import ROOT, judger, judger_json, require

pytestmark = pytest.mark.slow
GAMES = ["miracle", "diamond", "netroboter", "lanterns"]


@pytest.fixture(params=LANGUAGES)
def language(request):
    for tool in LANGUAGES[request.param].tools:
        require(shutil.which(tool), f"needs {tool}")
    return request.param


@pytest.fixture
def generated(monkeypatch):
    """Writes a game's generated kit, even where it has a starter of its own."""
    monkeypatch.setattr(starters, "own_starters", lambda game: {})
    write_new_game(Path("lanterns"))

    def write(game, language):
        write_files(starters.starter_files(find_game(game), language), Path(f"{game}_{language}"))
        return f"{game}_{language}"

    return write


def records(result, kind):
    return [record for record in read_log(result["log"]) if record.get("type") == kind]


@pytest.mark.parametrize("game", GAMES)
def test_a_starter_plays_a_whole_legal_game(generated, game, language):
    bot = generated(game, language)
    result = judger_json("match", "--game", game, bot, bot, "--seed", 1)
    assert [player["verdict"] for player in result["players"]] == ["OK", "OK"], result
    assert records(result, "refusal") == [] and len(records(result, "message")) >= 12
    assert result["reason"].startswith(("round 99", "blue has", "round 17", "round 40"))


def echo(kinds, turns=(), words=False):
    """Declare a game whose starter sends each message back, field by field."""
    copies = [kind(**{one.name: copy_of(one.name) for one in dataclasses.fields(kind)}) for kind in kinds]
    turns = [*(Turn(type(copy), 5, copy) for copy in copies), *turns]
    to_bot = reduce(or_, (turn.message for turn in turns))
    return Messages(to_bot, reduce(or_, kinds), turns, words=words)


def answers_to(texts, bot):
    """Play a game that sends these texts, and return its result with the bot's answers."""
    body = """
        if isinstance(event, Start):
            self.texts = __import__("json").loads(open(__file__[:-10] + "texts.json").read())
        if isinstance(event, Failed) or not self.texts:
            return [Finish([0, 0], "done")]
        return [Round(1), Send(0, self.texts.pop(0)), Listen(0, 999_999, 5)]
    """
    Path(game_with(body), "texts.json").write_text(json.dumps(texts))
    Path("idle.py").write_text("import sys; sys.stdin.read()")
    result = judger_json("match", "--game", "odd", bot, "idle.py", "--time-scale", 2, "--seed", 1)
    assert result["players"][0]["verdict"] == "OK", result["players"][0]["detail"]
    return result, [record["text"] for record in records(result, "message")]


def write_kit(messages, language, folder="bot"):
    write_files(generate_kit(declare(messages), "Odd */ \\u \n title\\", language), Path(folder))
    return folder


JSON_ECHO = echo(
    [miracle.State, miracle.Welcome, diamond.State, lanterns.State, awkward.Awkward],
    [Turn(awkward.Ask, 5, awkward.LITERAL)],
)
WORDS_ECHO = echo(
    [*(kind.cls for kind in netroboter.MESSAGES.to_bot.shape.alternatives), awkward.Orders], words=True
)


def test_every_language_reads_the_same_values(language):
    garden = lanterns.State(1, 2, 40, 3, ["#.?1"], [None, lanterns.Cell(3, 4)], [0, -1], list(lanterns.Move))
    made = [JSON_ECHO.encode(value) for value in [garden, *awkward.AWKWARD]]
    escaped = json.dumps(json.loads(made[1]), indent=1)
    texts = [*recorded("miracle"), *recorded("diamond"), *made, escaped]
    _, answers = answers_to([*texts, '{"asks":"literal"}'], write_kit(JSON_ECHO, language))
    assert list(map(json.loads, answers[:-1])) == list(map(json.loads, texts))
    assert JSON_ECHO.decode(answers[-1]) == awkward.LITERAL


# What each language's author would write, as the first lines of `play`.
USES_TOOLS = {
    "python": (
        '"""Answer a message."""',
        """print("printed é"); game.mark((1, 2), "é", "red"); game.note('a "note"')
    print("tools", game.param("depth", 1), game.param("name", ""), game.param("other", 7),
        game.param("rate", 0.25), game.param("fast", False), game.seed(), game.time_left())""",
    ),
    "cpp": (
        "& message) {",
        r"""using namespace judger; param("depth", 1), param("rate", 0.25), param("fast", false);
        std::printf("printed é\n"); mark({1, 2}, "é", "red"); note("a \"note\"");
        std::cout << "tools " << param("depth", 1) << ' ' << param("name", "") << ' ' << param("other", 7)
        << ' ' << param("rate", 0.25) << ' ' << std::boolalpha << param("fast", false) << ' ' << seed()
        << ' ' << time_left() << std::endl;""",
    ),
    "java": (
        " message) {",
        r"""System.out.println("printed é"); Judger.mark("é", "red", 1, 2); Judger.note("a \"note\"");
        System.out.println("tools " + Judger.param("depth", 1) + " " + Judger.param("name", "") + " "
        + Judger.param("other", 7) + " " + Judger.param("rate", 0.25) + " " + Judger.param("fast", false)
        + " " + Judger.seed() + " " + Judger.timeLeft());""",
    ),
    "rust": (
        "game::Message {",
        r"""use judger::*; println!("printed é"); mark(&[1, 2], "é", "red"); note("a \"note\"");
        println!("tools {} {} {} {} {} {} {}", param("depth", 1), param("name", String::new()),
        param("other", 7), param("rate", 0.25), param("fast", false), seed(), time_left());""",
    ),
    "go": (
        "game.Message {",
        r"""fmt.Println("printed é"); judger.Mark("é", "red", 1, 2); judger.Note("a \"note\"")
        fmt.Println("tools", judger.Param("depth", 1), judger.Param("name", ""), judger.Param("other", 7),
        judger.Param("rate", 0.25), judger.Param("fast", false), judger.Seed(),
        judger.TimeLeft().Seconds())""",
    ),
    "js": (
        "play(message) {",
        """process.stdout.write("printed é\\n"); judger.mark([1, 2], "é", "red"); judger.note('a "note"');
        const { param } = judger;
        console.log("tools", param("depth", 1), param("name", ""), param("other", 7),
        param("rate", 0.25), param("fast", false), String(judger.seed()), judger.timeLeft());""",
    ),
}


def test_every_language_reads_words_in_lines_and_has_the_tools(language):
    entry = Path(write_kit(WORDS_ECHO, language), LANGUAGES[language].entry)
    after, lines = USES_TOOLS[language]
    source = entry.read_text(encoding="utf-8").replace(after, f"{after}\n    {lines}", 1)
    entry.write_text(source.replace('"bot/game"', '"bot/game"; "bot/judger"; "fmt"'), encoding="utf-8")
    Path("bot/bot.toml").write_text('framing = "lines"\n')
    orders = f'DO true 1 -1 "é \\" x" {2**60 + 1} {2**62 + 1} ""'
    texts = [*recorded("netroboter")[:60], orders, "DO false", 'SC_CHAT "a b" word', "SC_ERR"]
    result, answers = answers_to(texts, "bot,depth=3,name=ada,rate=0.5,fast=true,misspelt=1")
    assert list(map(WORDS_ECHO.decode, answers)) == list(map(WORDS_ECHO.decode, texts))
    assert answers[-2] == 'SC_CHAT "a b" "word"'

    printed = "".join(record["text"] for record in records(result, "stderr"))
    assert "printed é" in printed
    seed, left = re.search(r"(?i)tools 3 ada 7 0.5 true (\d+) ([\d.]+)", printed).groups()
    assert int(seed) == bot_seed(1, 0) and 5 < float(left) <= 10
    shown = judger("replay", result["log"]).stdout
    assert 'a "note"' in shown and "@judger" not in shown
    told = [json.loads(line) for line in re.findall(r"@judger (.*)", printed)]
    assert {"mark": [1, 2], "label": "é", "color": "red"} in told
    assert {"param": "rate", "default": 0.25, "whole": False} in told
    assert result["players"][0]["unread_params"] == ["misspelt"]


# Each works between two turns, as a thread that ponders would. No core does these steps within 0.05 s.
PONDERS = {
    "java": """Judger.endMessage(); long x = message;
        for (int i = 0; i < 100_000_000; i++) x = x * x + 1;
        Judger.startTurn(5, 0, ""); System.out.println("left " + Judger.timeLeft() + " " + x);""",
    "rust": """judger::end_message(); let mut x = message;
        for _ in 0..100_000_000 { x = x.wrapping_mul(x).wrapping_add(1); } println!("{x}");
        judger::start_turn(5.0, 0.0, ""); println!("left {}", judger::time_left());""",
    "go": """judger.EndMessage(); x := message
        for i := 0; i < 100_000_000; i++ { x = x*x + 1 }
        judger.StartTurn(5, 0, ""); fmt.Println("left", judger.TimeLeft().Seconds(), x)""",
    "js": """judger.answer([]); let x = message;
        for (let i = 0; i < 100_000_000; i++) x = (Math.imul(x, x) + 1) | 0;
        judger.startTurn(5, 0); console.log("left", judger.timeLeft(), x);""",
}


@pytest.mark.parametrize("language", PONDERS, indirect=True)
def test_a_clock_counts_the_cpu_used_between_turns(language):
    entry = Path(write_kit(Messages(int, int, [Turn(int, 5, 7)]), language), LANGUAGES[language].entry)
    source = entry.read_text(encoding="utf-8").replace("_message", "message")
    source = re.sub(r"play\(.*\{$", lambda line: line[0] + PONDERS[language], source, count=1, flags=re.M)
    entry.write_text(source.replace('"bot/game"', '"bot/game"; "bot/judger"; "fmt"'), encoding="utf-8")
    result, answers = answers_to(["3"], "bot")
    left = re.search(r"left ([\d.]+)", "".join(record["text"] for record in records(result, "stderr")))
    assert answers == ["7"] and 5 < float(left[1]) < 9.96


@dataclasses.dataclass
class Timed:
    seconds: float
    bank: float


SHOWS_CLOCK = {
    "python": '\n    print("clock", game.time_left(), game.bank_left())',
    "cpp": 'std::cout << "clock " << judger::time_left() << " " << judger::bank_left() << std::endl;',
    "java": 'System.out.println("clock " + Judger.timeLeft() + " " + Judger.bankLeft());',
    "rust": 'println!("clock {} {}", judger::time_left(), judger::bank_left());',
    "go": 'fmt.Println("clock", judger.TimeLeft().Seconds(), judger.BankLeft().Seconds())',
    "js": 'console.log("clock", judger.timeLeft(), judger.bankLeft());',
}


def test_every_language_shows_the_turns_time_and_the_bank(language):
    messages = Messages(Timed, int, [Turn(Timed, "seconds", 7, bank="bank")])
    entry = Path(write_kit(messages, language), LANGUAGES[language].entry)
    source = entry.read_text(encoding="utf-8")
    assert "is your bank" in source
    source = re.sub(
        r"play\(.*[{:]$", lambda line: line[0] + SHOWS_CLOCK[language], source, count=1, flags=re.M
    )
    entry.write_text(source.replace('"bot/game"', '"bot/game"; "bot/judger"; "fmt"'), encoding="utf-8")
    result, _ = answers_to([messages.encode(Timed(20, 30)), messages.encode(Timed(0, 12.5))], "bot")
    printed = "".join(record["text"] for record in records(result, "stderr"))
    (own, bank), (none, drawn) = [map(float, pair) for pair in re.findall(r"clock (\S+) (\S+)", printed)]
    assert 30 < own <= 40 and bank == 60  # at a time scale of 2
    assert none == 0 and 15 < drawn <= 25


def passes(*command, folder, **env):
    require(shutil.which(command[0]), f"needs {command[0]}")
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, ""), f"{folder}: {done.stdout}{done.stderr}"


def lint(language, folder, is_game):
    """Run a language's own checks. Only a real game's starter is expected to be formatted."""
    match language:
        case "python":
            ruff = [sys.executable, "-m", "ruff"]
            passes(*ruff, "check", "-q", "--isolated", "--select=E4,E7,E9,F,B,UP", folder=folder)
            if is_game:
                passes(*ruff, "format", "-q", "--diff", "--isolated", folder=folder)
            mypy = ["mypy", "--strict", "--no-error-summary", f"--cache-dir={Path('.mypy').resolve()}", "."]
            passes(sys.executable, "-m", *mypy, folder=folder, MYPYPATH=f"{ROOT}/logic{os.pathsep}{ROOT}/sdk")
        case "cpp":
            passes("g++", "-std=c++17", "-Wall", "-Wextra", "-fsyntax-only", "main.cpp", folder=folder)
        case "java":
            sources = map(str, Path(folder).resolve().rglob("*.java"))
            passes("javac", "-Xlint:all", "-encoding", "UTF-8", "-d", "target", *sources, folder=folder)
        case "rust":
            # rustup has a program of this name even where it lacks the tool.
            require(subprocess.getstatusoutput("clippy-driver -V")[0] == 0, "needs clippy")
            passes("clippy-driver", "--edition=2021", "--emit=metadata", "src/main.rs", folder=folder)
            if is_game:
                passes("rustfmt", "--edition=2021", "--check", "src/main.rs", folder=folder)
        case "go":
            passes("go", "vet", "./...", folder=folder)
            passes("gofmt", "-d", ".", folder=folder)
        case "js":
            require(tsc := shutil.which("tsc"), "needs tsc, with @types/node beside it")
            types = Path(tsc).resolve().parents[2] / "@types"
            passes("tsc", "-p", "jsconfig.json", "--strict", "--typeRoots", str(types), folder=folder)


def test_a_kit_gives_its_linters_nothing_to_say(generated, language):
    for game in GAMES if language in ("python", "rust", "go") else ["netroboter"]:  # the others are slow
        lint(language, generated(game, language), is_game=True)
    lint(language, write_kit(JSON_ECHO, language), is_game=False)


def test_kits_compile_for_windows(generated):
    mingw = ["x86_64-w64-mingw32-g++-posix", "-std=c++17", "-Wall", "-Wextra", "main.cpp"]
    passes(*mingw, folder=generated("netroboter", "cpp"))
    passes("go", "build", folder=generated("netroboter", "go"), GOOS="windows")


def test_new_names_the_file_to_edit():
    assert "mybot/src/main/java/bot/Bot.java" in judger("new", "mybot", "--lang", "java").stdout
    assert "python, cpp, java, rust, go, js" in judger("new", "other", "--lang", "c", status=2).stderr


def test_check_finds_an_illegal_starter_and_an_undeclared_message():
    write_new_game(Path("lanterns"))
    declaration, referee = Path("lanterns/messages.py"), Path("lanterns/referee.py")
    declaration.write_text(declaration.read_text().replace('any_of("moves")', "Move.NORTH"))
    shutil.rmtree("lanterns/samples/starter")
    settings = make_settings("lanterns")
    with pytest.raises(CheckFailed, match="must be legal, but was refused: To the north"):
        kit_plays(settings, "python", 2, 1, "log.jsonl.gz")
    referee.write_text(referee.read_text().replace("MESSAGES.encode(self.state(seat))", "self.frame(seat)"))
    play("lanterns", [CRASH], [CRASH], log="other.jsonl.gz")
    with pytest.raises(CheckFailed, match="`moves` must be a list"):
        messages_fit(find_game("lanterns"), {"other.jsonl.gz": "two bots"})

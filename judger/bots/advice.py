"""Turns the commonest failures of students' bots into something that they can act on."""

import re

from judger.bots.files import MANIFEST, Files, source_text
from judger.bots.foreign import how_to_bring
from judger.bots.languages import language_of
from judger.bots.snapshot import Snapshot, read_copy
from judger.bots.sources import is_aside, is_library
from judger.text import one_line

_WINDOWS_HEADERS = "windows|conio|winsock2?|direct|io|tchar|process|intrin|crtdbg|stdafx|pch"
_NO_NETWORK = "Builds have no network, so the bot must bring its libraries"
_FOREIGN = "Its source"
_CAUSES = {
    rf"(?i)\b(({_WINDOWS_HEADERS})\.h): No such file": "{0} exists only on Windows, and bots run on Linux. "
    "Remove it, and use the standard library in its place.",
    r"fatal error: (\S+): No such file": "{0} is missing. Hand it in too, and check its name's capitals.",
    r"no matching package named `(.+?)`": f"It needs the crate {{0}}. {_NO_NETWORK}: run `cargo vendor`.",
    r"GOPROXY=off|missing go\.sum entry": f"{_NO_NETWORK}: run `go mod vendor`.",
    r"Cannot find (?:module|package) '([^./].*?)'": f"It needs {{0}}. {_NO_NETWORK}: add node_modules.",
    r"error: package ((?:org|com|io|net)\.\S+) does not exist": f"It needs {{0}}. {_NO_NETWORK} as jars.",
    r"class (\w+) is public, should be declared in a file": "Name the file {0}.java, like its class.",
    r"UnsupportedClassVersionError": "It was compiled for a newer Java. Hand in the source.",
    r"Exec format error": "The program was built for another kind of machine. Hand in the source.",
    r"No such file or directory: '([A-Za-z]:\\.*?|/(?:home|Users)/.*?)'": "{0} is only on your computer. "
    "Put the file in the bot's folder, and open it by its name.",
}
_EXCEPTION = re.compile(r"(?m)^ *(?:\w[\w.]*(?:Error|Exception)\b|Exception|what\(\):|panic:).*")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]+)'")


def advice(bot: Snapshot, failure: str) -> str | None:
    """Suggest a remedy for a build's output, or for what the bot printed as it crashed."""
    if missing := _NO_MODULE.findall(failure):
        return _missing_module(missing[-1].partition(".")[0], read_copy(bot))
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, failure):
            return cause.format(*found.groups())
    return None


def build_advice(bot: Snapshot, output: str) -> str | None:
    """Suggest a remedy for a failed build, first of all if the bot is in a language that we do not build."""
    files = read_copy(bot)
    own = [name for name in sorted(files) if not (is_aside(name) or is_library(name))]
    if re.search("error: (cannot find symbol|package .* does not exist)", output):
        own = [name for name in own if name.endswith((".kt", ".scala"))]  # which Java code can call
    elif MANIFEST in files or any(map(language_of, own)):
        own = []
    way = next(filter(None, map(how_to_bring, own)), None)
    return f"{_FOREIGN} {one_line(way, 500)}" if way else advice(bot, output)


def _missing_module(name: str, files: Files) -> str:
    if name == "judger_game":
        return "It imports judger_game, which only a game with an SDK of its own lends. Check the game."
    for path in files:
        if path.rpartition("/")[2].lower() == f"{name.lower()}.py":
            return f"It imports {name}, but the file is {path}. Match its capitals and its folder."
    if name in ("msvcrt", "winsound", "winreg"):
        return f"{name} exists only on Windows, and bots run on Linux. Do without it."
    ask = "Do without it, or ask the organiser to install it."
    # PowerShell writes UTF-16.
    requirements = source_text(files.get("requirements.txt", b"")).replace("\0", "")
    if re.search(rf"(?im)^[ \t\ufffd]*{name.replace('_', '[-_]')}\b", requirements):
        return f"The bots' Python lacks {name}, which is in requirements.txt; judger installs nothing. {ask}"
    return f"The bots' Python lacks {name}. If that is your own file, hand it in too. If not: {ask.lower()}"


def build_cause(summary: str, output: str, lacks_tool: bool) -> str:
    """Tell the bot's owner in one line why it did not build. The line may quote the source."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    if not lines or lacks_tool:
        cause = summary.partition(" does not build: ")[2] or summary
        return cause[:1].upper() + cause[1:]
    patterns = (_NO_MODULE.pattern, f"(?m)^{_FOREIGN} is written in", *_CAUSES)
    if any(re.search(pattern, output) for pattern in patterns):
        return lines[-1]  # the build has put the advice there
    return next((line for line in lines if re.search(r"(?i)error\b.*:|undefined", line)), lines[-1])


def crash_cause(bot: Snapshot, detail: str) -> str:
    """Tell the bot's owner in one line why it crashed, from the `detail` of a verdict."""
    if hint := advice(bot, detail):
        return hint
    cause, _, printed = detail.partition("\n")
    if errors := _EXCEPTION.findall(printed):
        cause = errors[-1].strip()
    places = re.findall(r'File "(?:.*[/\\]bot[/\\])?([^/"<][^":]*)", line (\d+)', printed)
    places = places or re.findall(r"(?:Crashed|panicked) at (?:\./)?(\S+?):(\d+)", printed)[:1]
    return cause[:1].upper() + cause[1:] + (" ({}, line {})".format(*places[-1]) if places else "")

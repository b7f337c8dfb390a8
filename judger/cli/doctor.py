import json
import platform

import click

from judger import __version__
from judger.bots.cache import cache_folder
from judger.bots.languages import LANGUAGES
from judger.bots.selftest import why_not
from judger.bots.toolchains import bots_runtime
from judger.cli.options import json_option
from judger.sandbox import BACKENDS, choose_sandbox, consent, probe
from judger.sandbox.base import Unavailable
from judger.sandbox.machine import HOW_TO_GET_CPP, IS_LINUX
from judger.text import printable

_CLOCKS = (
    "CPU time, and wall time less the wait for a core"
    if IS_LINUX
    else "wall time, or CPU time on a busy machine"
)


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what each sandbox can enforce here, and which languages work.

    Each one is tried for real, by running a program.

    \b
    Example:
      judger doctor
    """
    working, problems = {}, {}
    for name in BACKENDS:
        try:
            working[name] = probe(name).protections()
        except Unavailable as problem:
            problems[name] = str(problem)
    auto = next(iter(working), None)
    sandbox = choose_sandbox(auto or "none")
    languages = {language.name: why_not(language, sandbox) for language in LANGUAGES}
    if as_json:
        report = {"auto": auto, "working": working, "unavailable": problems, "fair_clocks": IS_LINUX}
        runtime = bots_runtime(sandbox, None)
        tools = {tool: runtime.find(tool) for language in LANGUAGES for tool in language.tools}
        tried = {name: {"works": not problem, "problem": problem} for name, problem in languages.items()}
        click.echo(json.dumps({**report, "tools": tools, "languages": tried}))
        return
    lines = [
        f"judger {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}",
        "",
    ]
    for name in BACKENDS if IS_LINUX or auto else ():
        if name in problems:
            lines.append(f"{name}: unavailable: {problems[name]}")
        else:
            lines.append(f"{name}: works" + ", and `--sandbox auto` takes it" * (name == auto))
            lines += [f"  {what:<10} {how}" for what, how in working[name].items()]
    if auto is None:
        lines += ["No sandbox works. `--sandbox none` plays bots that you trust without one.", _own_bots()]
    lines += ["", f"clocks: {_CLOCKS}"]
    lines += ["languages:", *(f"  {name:<10} {problem or 'works'}" for name, problem in languages.items())]
    if not IS_LINUX:
        lines.append(f"Compilers are taken from the PATH. For C++, {HOW_TO_GET_CPP}.")
        lines.append("`judger check BOT` says what would fail on a Linux server.")
    lines.append(f"cache: {cache_folder('bots').parent}")
    click.echo(printable("\n".join(lines)))


def _own_bots() -> str:
    if (answer := consent.remembered()) is None:
        return "Your first match at a terminal asks whether your own bots may run without one."
    may = "may" if answer else "may not"
    return f"Your own bots {may} run without one. To be asked again, delete {consent.answer_file()}"

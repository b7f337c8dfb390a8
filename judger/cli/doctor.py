import json
import platform
import shutil

import click

from judger import __version__
from judger.bots.cache import cache_folder
from judger.cli.options import json_option
from judger.sandbox import BACKENDS, probe
from judger.sandbox.base import Unavailable
from judger.sandbox.meter import can_measure
from judger.sandbox.runtime import host_runtime
from judger.text import printable


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what each sandbox can enforce on this machine.

    Each one is tried for real, by running a program in it.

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
    tools = {
        tool: shutil.which(tool, path=host_runtime(None).env["PATH"]) for tool in ("g++", "make", "cmake")
    }
    if as_json:
        report = {"auto": auto, "working": working, "unavailable": problems, "fair_clocks": can_measure()}
        click.echo(json.dumps({**report, "tools": tools}))
        return
    lines = [
        f"judger {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}",
        "",
    ]
    for name in BACKENDS:
        if name in problems:
            lines.append(f"{name}: unavailable: {problems[name]}")
        else:
            lines.append(f"{name}: works" + ", and `--sandbox auto` takes it" * (name == auto))
            lines += [f"  {what:<10} {how}" for what, how in working[name].items()]
    if auto is None:
        lines.append("No sandbox works. `--sandbox none` plays bots that you trust without one.")
    lines += [
        "",
        "clocks: "
        + ("CPU time, and wall time less the wait for a core" if can_measure() else "wall time only"),
    ]
    lines += [f"{tool}: {path or 'not found; install it to build C++ bots'}" for tool, path in tools.items()]
    lines.append(f"cache: {cache_folder('bots').parent}")
    click.echo(printable("\n".join(lines)))

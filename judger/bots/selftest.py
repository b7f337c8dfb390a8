"""Finds out which languages work here, by building and running each one's tiny program."""

from judger.bots.build import prepare
from judger.bots.languages import GREETING, Language
from judger.bots.snapshot import freeze
from judger.bots.toolchains import bots_runtime
from judger.errors import BuildFailed
from judger.sandbox.base import Sandbox
from judger.sandbox.batch import run_to_end
from judger.text import one_line


def why_not(language: Language, sandbox: Sandbox, python: str | None = None) -> str | None:
    """Say why the language does not work in this sandbox, or return None if it does."""
    runtime = bots_runtime(sandbox, python)
    if missing := [tool for tool in language.tools if not runtime.find(tool)]:
        return f"{missing[0]} is not installed"
    bot = freeze("a test program", {name: text.encode() for name, text in language.hello.items()})
    try:
        job = prepare(bot, sandbox, python).job(1024)
    except BuildFailed as failure:
        return _with_last_line(failure.summary, failure.output)
    problem, output = run_to_end(sandbox, job._replace(env={**job.env, "JUDGER_SEED": "0"}), 60)
    if problem or GREETING not in output.split():
        return _with_last_line(f"a test program {problem or 'did not print what it should'}.", output)
    return None


def _with_last_line(cause: str, output: str) -> str:
    return " ".join([cause, *map(one_line, output.strip().splitlines()[-1:])])

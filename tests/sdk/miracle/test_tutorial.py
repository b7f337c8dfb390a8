"""Follows docs/tutorial.md: each Python block goes in the file that its first line names."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, judger

LONG = ("compare", "tune")  # with this bot they take many minutes, so only their options are checked


@pytest.mark.slow
def test_every_block_of_the_tutorial_works():
    blocks = re.findall(r"```(python|sh)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    results = []
    for language, code in blocks:
        if language == "python":
            Path(code.split()[1]).write_text(code)
            continue
        for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
            if program == "judger":
                output = judger(*arguments, *["--help"] * (arguments[0] in LONG)).stdout
                results += [output] * (arguments[0] == "match")
            else:
                subprocess.run([sys.executable, *arguments], check=True, timeout=60)
    assert len(results) == 6
    assert all(output.startswith("mybot (seat") for output in results[:4]), results
    assert ["not enough mana" in output for output in results] == [True, *[False] * 5]

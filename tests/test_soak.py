import re
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.slow
def test_a_short_soak_has_no_wrong_verdict_hang_or_leftover():
    command = [sys.executable, "-m", "benchmarks.soak", "--matches", "150", "--jobs", "2", "--slack", "5"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\n15\d matches, 0 wrong", done.stdout)

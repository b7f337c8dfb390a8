"""The code in docs/learning.md runs as it stands."""

import re
import shlex
import shutil

import numpy as np
import pytest

from tests.support import ROOT, judger, require


@pytest.mark.slow
def test_the_pages_code_runs_in_order():
    require(shutil.which("c++"), "needs a C++ compiler")
    page = (ROOT / "docs/learning.md").read_text()
    (make_logs,) = re.findall(r"(?m)^judger (.* --out games)$", page)
    judger(*shlex.split(make_logs))
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), {})
    with np.load("examples.npz") as examples:
        assert examples["observations"].shape == (len(examples["choices"]), 689)
        assert examples["observations"].dtype == np.int16
        assert len(set(examples["choices"])) > 20

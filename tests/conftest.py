import compileall
import os
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, which the commands that we interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """Compile judger once. Where Python may write no bytecode, each of the tests' processes would."""
    if not hasattr(session.config, "workerinput"):
        for folder in ("judger", "judger_families", "logic", "sdk"):
            compileall.compile_dir(session.config.rootpath / folder, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def private_cache():
    """Keeps the tests' bots and builds out of the user's own cache."""
    with tempfile.TemporaryDirectory(prefix="judger-test-cache-") as folder:
        os.environ["JUDGER_CACHE"] = folder
        yield folder


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

import pytest

from tests.laptop.laptops import LikeMacos, Windows

_KINDS = [
    pytest.param(Windows, marks=[pytest.mark.slow, pytest.mark.windows], id="windows"),
    pytest.param(LikeMacos, marks=pytest.mark.slow, id="macos"),
]


@pytest.fixture(scope="session", params=_KINDS)
def any_laptop(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("home"))


@pytest.fixture
def new_laptop(any_laptop):
    """One whose user has not yet been asked about bots with no sandbox."""
    (any_laptop.home / "config" / "own-bots-without-sandbox").unlink(missing_ok=True)
    return any_laptop


@pytest.fixture
def laptop(any_laptop, tmp_path, monkeypatch):
    """One whose user has allowed their own bots, and works in a folder with an awkward name."""
    (any_laptop.home / "config").mkdir(exist_ok=True)
    (any_laptop.home / "config" / "own-bots-without-sandbox").write_text("yes\n")
    (tmp_path / "我的 作业").mkdir()
    monkeypatch.chdir(tmp_path / "我的 作业")
    return any_laptop

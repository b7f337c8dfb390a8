"""Knows where each thing lies in a contest's folder, and holds its settings and its locks."""

import fcntl
import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from judger.bots.files import OUTPUT_MARKER
from judger.errors import CallerError, writing_to
from judger.match.log import LOG_SUFFIX
from judger.sandbox.runtime import Runtime
from judger.server import config_text
from judger.server.config import CHECKED_KEYS, Config
from judger.server.durable import write_safely

VARIABLE = "JUDGER_CONTEST"  # names the folder to Django's settings


class Notice(NamedTuple):
    """Tells the organiser why a setting of contest.toml is not in force."""

    text: str
    is_mistake: bool  # or else it only waits for a restart


class ContestFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.resolve()
        self.config_file = path / "contest.toml"
        self.last_good = path / "last-good.toml"  # the settings in force
        self.key_file = path / "secret.key"
        self.database = path / "server.sqlite3"
        # Each says which database belongs to this folder.
        self.in_sqlite, self.in_postgresql = path / ".in-sqlite", path / ".in-postgresql"
        self.last_upload = path / ".last-upload"  # an older copy of the database lacks the one that it names
        self.about = path / "about.md"  # the organiser's own words, above the game's rules
        self.pictures = path / "pictures"  # for about.md
        self.uploads = path / "uploads"  # as they were received
        self.bots = path / "bots"  # unpacked, by hash; only a cache, except for the house bots
        self.games = path / "games"  # each version of the game, by hash
        self.logs = path / "logs"
        self.events = path / "events"  # a run folder for each
        self.finals = path / "finals"  # where server data 1 has its runs
        self.practice = path / "practice"  # logs of the latest practice games
        self.drafts = path / "drafts"  # unpacked for practice, by hash; only a cache
        self.playing = path / "playing"  # logs of games that do not count yet
        self.status = path / "status.json"
        self.check_notices: list[Notice] = []  # from the server's latest check of the settings
        self.event_notices: list[Notice] = []
        self.bots_runtime: Runtime | None = None  # the programs that bots may use, where that is known
        self._editing = threading.RLock()

    def log(self, match: int) -> Path:
        return self.logs / str(match // 1000) / f"{match}{LOG_SUFFIX}"

    def run(self, event: int) -> Path:
        old = self.finals / str(event)
        return old if (old / OUTPUT_MARKER).exists() else self.events / str(event)

    def create(self) -> None:
        """Make whatever is missing. The folder may hold only a contest.toml that the organiser wrote."""
        with writing_to(self.path, "folder"):
            self.path.mkdir(parents=True, exist_ok=True)
            others = {name for name in os.listdir(self.path) if not name.startswith(".")} - {"lost+found"}
            if others and not self._has_settings():
                raise CallerError(f"{self.path} holds other files and no contest. Name a new folder.")
            self.path.chmod(0o700)
            (self.path / OUTPUT_MARKER).touch()
            if not self._has_settings():
                write_safely(self.config_file, [config_text.first_text().encode()])
            if not self.key_file.exists():
                write_safely(self.key_file, [secrets.token_urlsafe(50).encode()])

    def _has_settings(self) -> bool:
        return os.path.exists(self.config_file) or os.path.exists(self.last_good)

    @property
    def wanted(self) -> Config:
        """Return the settings that contest.toml asks for, or the last good ones if it has a mistake."""
        try:
            return self._parse_config()
        except CallerError:
            if last_good := self._parse_last_good():
                return last_good
            raise

    @property
    def config(self) -> Config:
        """Return the settings in force: the wanted ones, except where those are yet to be checked."""
        wanted, last_good = self.wanted, self._parse_last_good()
        return wanted.model_copy(update=last_good.values(CHECKED_KEYS)) if last_good else wanted

    @property
    def config_notices(self) -> list[Notice]:
        """List every mistake in contest.toml, and every change that waits for a restart."""
        try:
            self._parse_config()
        except CallerError as error:
            mistake = Notice(f"{error}\nThe last good settings are in force.", is_mistake=True)
            return [mistake, *self.check_notices, *self.event_notices]
        return [*self.check_notices, *self.event_notices]

    def remember(self, checked: dict[str, Any]) -> None:
        """Put the `checked` values in force, and keep all that is in force as the last good settings."""
        with self._editing:
            if (
                text := config_text.last_good_text(self.config.model_copy(update=checked))
            ) != self._remembered():
                write_safely(self.last_good, [text.encode()])

    def change_config(self, changes: dict[str, Any]) -> None:
        """Write the changes to contest.toml. If the result has a mistake, raise and change nothing."""
        with self._editing:
            if (changed := self._changed(changes)[0]) != self._read_config():
                write_safely(self.config_file, [changed.encode()])
                if self.last_good.exists():
                    self.remember({})

    def config_with(self, changes: dict[str, Any]) -> Config:
        """Return what would be wanted after `change_config`, also in a folder that is not made yet."""
        return self._changed(changes)[1] if changes or not self._has_settings() else self.wanted

    def _changed(self, changes: dict[str, Any]) -> tuple[str, Config]:
        file = str(self.config_file)
        text = self._read_config() if self._has_settings() else config_text.first_text()
        return (text := config_text.edited(text, file, changes)), config_text.parse(text, file)

    def python(self, contest: Config) -> str | None:
        """Return the bots' interpreter. Like every path in contest.toml, it starts from this folder."""
        is_path = contest.python and os.sep in contest.python
        return os.path.abspath(self.path / str(contest.python)) if is_path else contest.python

    def _parse_config(self) -> Config:
        if isinstance(parsed := _parse(self._read_config(), str(self.config_file)), str):
            raise CallerError(parsed)
        return parsed

    def _parse_last_good(self) -> Config | None:
        parsed = (text := self._remembered()) and _parse(text, str(self.last_good))
        return parsed if isinstance(parsed, Config) else None

    def _remembered(self) -> str:
        try:
            return self.last_good.read_text("utf-8", "replace")
        except (FileNotFoundError, NotADirectoryError):
            return ""

    def _read_config(self) -> str:
        try:
            text = self.config_file.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not saved as UTF-8"
            raise CallerError(f"Cannot read {self.config_file}: {cause}.") from None
        if not text.strip() and self.last_good.exists():  # as while an editor saves it
            raise CallerError(f"{self.config_file} is empty. Copy {self.last_good.name} to it.")
        return text

    @contextmanager
    def locked(self, name: str, patience: float = 0) -> Iterator[None]:
        """Hold the lock `name`, after at most `patience` seconds. It ends with this process."""
        with open(self.path / f".{name}.lock", "w") as file:
            give_up = time.monotonic() + patience
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if time.monotonic() >= give_up:
                        raise CallerError(
                            f"Another {name} is running on {self.path}. Stop it first."
                        ) from None
                    time.sleep(0.05)
            yield


@lru_cache(maxsize=8)  # every request asks for the settings
def _parse(text: str, file: str) -> Config | str:
    """Return the settings, or what is wrong with them."""
    try:
        return config_text.parse(text, file)
    except CallerError as error:
        return str(error)

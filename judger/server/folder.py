"""A contest's folder: where each thing lies, its settings and its locks."""

import fcntl
import os
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from judger.bots.files import OUTPUT_MARKER
from judger.errors import CallerError, writing_to
from judger.match.log import LOG_SUFFIX
from judger.server import config
from judger.server.config import Config
from judger.server.durable import write_safely

VARIABLE = "JUDGER_CONTEST"  # names the folder to Django's settings


class ContestFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.resolve()
        self.config_file = path / "contest.toml"
        self.key_file = path / "secret.key"
        self.database = path / "server.sqlite3"
        self.in_postgresql = path / ".in-postgresql"  # the database is not here, and this tells which it is
        self.about = path / "about.md"  # the organiser's own words, above the game's rules
        self.uploads = path / "uploads"  # as they were received
        self.bots = path / "bots"  # unpacked, by hash
        self.games = path / "games"  # each version of the game, by hash
        self.logs = path / "logs"
        self.finals = path / "finals"
        self.playing = path / "playing"  # logs of games that do not count yet
        self.status = path / "status.json"
        self.config_problem: str | None = None
        self._text: str | None = None
        self._config: Config | None = None
        self._editing = threading.Lock()

    def log(self, match: int) -> Path:
        return self.logs / str(match // 1000) / f"{match}{LOG_SUFFIX}"

    def create(self) -> None:
        """Makes whatever is missing. The folder may hold only a contest.toml that the organiser wrote."""
        with writing_to(self.path, "folder"):
            self.path.mkdir(parents=True, exist_ok=True)
            others = {name for name in os.listdir(self.path) if not name.startswith(".")} - {"lost+found"}
            if others and not self.config_file.exists():
                raise CallerError(f"{self.path} holds other files and no contest. Name a new folder.")
            self.path.chmod(0o700)
            (self.path / OUTPUT_MARKER).touch()
            if not self.config_file.exists():
                write_safely(self.config_file, [config.first_text().encode()])
            if not self.key_file.exists():
                write_safely(self.key_file, [secrets.token_urlsafe(50).encode()])

    @property
    def config(self) -> Config:
        """As the file is now. A mistake made in it later leaves the last good settings in force."""
        try:
            if (text := self._read_config()) != self._text:
                if self._config and not text.strip():  # as an editor saves it; the defaults have no deadline
                    raise CallerError(f"{self.config_file} is empty.")
                self._config, self._text = config.parse(text, str(self.config_file)), text
            self.config_problem = None
        except CallerError as error:
            if self._config is None:
                raise
            self.config_problem = str(error)
        assert self._config
        return self._config

    def change_config(self, changes: dict[str, Any]) -> None:
        """All or nothing. Raises `BadConfig`."""
        with self._editing:
            if (changed := self._changed(changes)[0]) != self._read_config():
                write_safely(self.config_file, [changed.encode()])

    def config_with(self, changes: dict[str, Any]) -> Config:
        """What `change_config` would give, also in a folder that is not made yet."""
        return self._changed(changes)[1]

    def _changed(self, changes: dict[str, Any]) -> tuple[str, Config]:
        file = str(self.config_file)
        text = config.edited(
            self._read_config() if os.path.exists(file) else config.first_text(), file, changes
        )
        return text, config.parse(text, file)

    def python(self, contest: Config) -> str | None:
        """Like every path in contest.toml, it starts from this folder."""
        is_path = contest.python and os.sep in contest.python
        return os.path.abspath(self.path / str(contest.python)) if is_path else contest.python

    def _read_config(self) -> str:
        try:
            return self.config_file.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not saved as UTF-8"
            raise CallerError(f"Cannot read {self.config_file}: {cause}.") from None

    @contextmanager
    def locked(self, name: str, patience: float = 0) -> Iterator[None]:
        """Only one process holds each name. The kernel lets go for one that is killed."""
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

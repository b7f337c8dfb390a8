"""Runs judger as on a laptop: in Python for Windows under Wine, or on Linux made to look like macOS."""

import json
import os
import pty
import re
import select
import shlex
import socketserver
import subprocess
import sys
import termios
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import require, wait_until


class Laptop:
    """Commands run in the test's folder, and the user's own settings are kept in `home`."""

    def __init__(self, home):
        self.home = home

    def judger(self, *args, status=0, **env):
        return self.run(self.command("judger", args, env), status)

    def judger_json(self, *args, **options):
        return json.loads(self.judger(*args, "--json", **options).stdout)

    def python(self, *args, **env):
        return self.run(self.command("python", args, env), 0)

    def run(self, command, status):
        done = subprocess.run(
            command, input="", capture_output=True, timeout=300, encoding="utf-8", errors="replace"
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "__init__.py" not in done.stderr, done.stderr
        return done

    @contextmanager
    def at_a_terminal(self, *args):
        ours, theirs = pty.openpty()
        command = ["setsid", "--ctty", "--wait", *self.command("judger", args, {})]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            try:
                yield Terminal(ours, process, isinstance(self, Windows))
            finally:
                process.kill()
                os.close(ours)


class Terminal:
    def __init__(self, fd, process, is_wines):
        self._fd, self._process, self._is_wines, self._shown = fd, process, is_wines, b""

    @property
    def text(self):
        """All that was shown so far, without escapes and spaces, which a console may draw as moves."""
        with suppress(OSError):
            while select.select([self._fd], [], [], 0)[0] and (more := os.read(self._fd, 65536)):
                self._shown += more
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]|\s", "", self._shown.decode(errors="replace"))

    def expect(self, words):
        try:
            wait_until(lambda: self._process.poll() is not None or words.replace(" ", "") in self.text, 200)
        finally:
            assert words.replace(" ", "") in self.text, self.text[-2000:]

    def type(self, keys):
        if self._is_wines and keys != "\x03":  # its console takes the terminal over only at the first read
            wait_until(lambda: not termios.tcgetattr(self._fd)[3] & termios.ICANON)
        os.write(self._fd, keys.encode())

    def status(self):
        wait_until(lambda: (self.text, self._process.poll())[1] is not None, 200)
        return self._process.returncode


class Windows(Laptop):
    def __init__(self, home):
        super().__init__(home)
        require("JUDGER_TEST_WINE" in os.environ, "Python for Windows is set up by .ci/windows")
        self._root = os.environ["JUDGER_TEST_WINE_ROOT"]
        self._shared = Path(self._root).with_name("tests")  # which Wine sees under the same path
        self._lend_mingw()

    def path(self, path):
        return "Z:" + str(Path(path).absolute()).replace("/", "\\")

    def command(self, program, args, env):
        env = {
            "JUDGER_CACHE": self.path(self._shared / "cache"),
            "JUDGER_CONFIG": self.path(self.home / "config"),
            "WINEPATH": self.path(self.home / "bin"),
            **env,
        }
        return [
            *("env", "--ignore-signal=INT", *shlex.split(os.environ["JUDGER_TEST_WINE"])),  # it is for Wine
            *("env", "--default-signal=INT", "-i", "-C", os.getcwd()),
            *os.environ["JUDGER_TEST_WINE_SETTINGS"].split(),
            *(f"{name}={value}" for name, value in env.items()),
            "/usr/lib/wine/wine64",
            "Z:\\python\\Scripts\\judger.exe" if program == "judger" else "Z:\\python\\python.exe",
            *map(str, args),
        ]

    def _lend_mingw(self):
        """Put a g++.exe on the PATH that hands its work to Debian's MinGW, which is a program for Linux."""
        laptop = self

        class Compile(socketserver.StreamRequestHandler):
            def handle(self):
                folder, *words = map(laptop._on_linux, self.rfile.read().decode().split("\0"))
                includes = [f"-isystem{laptop._on_linux(path)}" for path in words[0].split(";") if path]
                command = [MINGW, *includes, *words[1:]]
                done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                self.wfile.write(bytes([done.returncode]) + done.stdout)

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Compile)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (self.home / "bin").mkdir()
        source, port = Path(__file__).with_name("remote_compiler.cpp"), server.server_address[1]
        flags = ["-municode", "-static", f"-DPORT={port}", "-lws2_32"]
        subprocess.run([MINGW, source, *flags, "-o", self.home / "bin" / "g++.exe"], check=True)

    def _on_linux(self, word):
        if ";" in word:
            return word
        before, drive, path = re.fullmatch(
            r"(.*?)(?:([CZcz]):(?=[\\/])(.*))?", word.replace("\\", "/")
        ).groups()
        if not drive:
            return before
        if drive.upper() == "C":
            return f"{before}{self._root}/tmp/.wine/drive_c{path}"
        return before + (path if path.startswith(str(self._shared)) else self._root + path)


MINGW = "x86_64-w64-mingw32-g++-posix"


class LikeMacos(Laptop):
    """Linux with no /proc, and a Python that lacks what macOS lacks."""

    _HIDE_PROC = 'mount --rbind /proc "$ELSEWHERE_PROC" && mount -t tmpfs none /proc && exec "$@"'

    def __init__(self, home):
        super().__init__(home)
        (home / "proc").mkdir()
        trial = subprocess.run(self.command("python", ["-c", ""], {}), capture_output=True, text=True)
        require(trial.returncode == 0, f"/proc cannot be hidden here: {trial.stderr}")

    def path(self, path):
        return str(Path(path).absolute())

    def command(self, program, args, env):
        env = {
            "ELSEWHERE_PROC": self.home / "proc",
            "JUDGER_CACHE": self.home / "cache",
            "JUDGER_CONFIG": self.home / "config",
            "PYTHONPATH": Path(__file__).with_name("like_macos"),
            **env,
        }
        return [
            *("env", *(f"{name}={value}" for name, value in env.items())),
            *("unshare", "--map-root-user", "--mount", "sh", "-c", self._HIDE_PROC, "sh", sys.executable),
            *["-m", "judger"] * (program == "judger"),
            *map(str, args),
        ]


def processes_with(word):
    """Return the live processes that have `word` in their command, which under Wine Linux sees too."""
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if word in " ".join(process.info["cmdline"] or ())]

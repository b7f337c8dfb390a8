"""Makes a wheel of the judger that is running, from its installed files. It needs no network and no extra."""

import hashlib
import re
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files as package_folder
from pathlib import Path

from judger import __version__
from judger.bots.files import Files, is_clutter, is_generated
from judger.bots.pack import zipped
from judger.bots.sdk import cpp_sdk_paths, read_paths
from judger.bots.snapshot import content_hash
from judger.games import built_in_names, find_game
from judger.games.game import RULES_PAGE

_PACKAGES = ("judger", "judger_families", "judger_logic", "judger_sdk", "sample_bots")
_ABOUT_THE_WHEEL = b"Wheel-Version: 1.0\nGenerator: judger\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def exact_version() -> str:
    """Return judger's version with a hash of its files, so that pip replaces a judger that differs at all."""
    return f"{__version__}+h{content_hash(_installed_files())[:12]}"  # pip would drop a number's first zeros


def wheel_name() -> str:
    return f"judger-{exact_version()}-py3-none-any.whl"


@cache
def wheel_bytes() -> bytes:
    installed, about = distribution("judger"), f"judger-{exact_version()}.dist-info"
    metadata = re.sub(
        "(?m)^Version: .*", f"Version: {exact_version()}", installed.read_text("METADATA") or "", count=1
    )
    files = _installed_files() | {
        f"{about}/METADATA": metadata.encode(),
        f"{about}/WHEEL": _ABOUT_THE_WHEEL,
        f"{about}/entry_points.txt": (installed.read_text("entry_points.txt") or "").encode(),
    }
    record = "".join(f'"{name}",sha256={_checksum(data)},{len(data)}\n' for name, data in files.items())
    return zipped(files | {f"{about}/RECORD": f"{record}{about}/RECORD,,\n".encode()})


@cache
def _installed_files() -> Files:
    files: Files = {}
    for package in _PACKAGES:
        files |= _files_under(Path(str(package_folder(package))), package)
    # A source tree keeps these outside the packages, as pyproject.toml says.
    files |= {f"judger_sdk/cpp/{name}": data for name, data in read_paths(cpp_sdk_paths()).items()}
    for name in built_in_names():
        if page := find_game(name).rules_page:
            files[f"judger_logic/{name}/{RULES_PAGE}"] = page.read_bytes()
    return files


def _files_under(folder: Path, name: str) -> Files:
    files: Files = {}
    if is_generated(lambda one: (folder / one).exists(), lambda one: (folder / one).read_bytes()):
        return files  # a source tree may hold logs, a run or even the contest's own folder
    for path in folder.iterdir():
        if path.suffix == ".jinja" or not is_clutter(path.name):  # a kit has a template of .gitignore
            inner = f"{name}/{path.name}"
            files |= _files_under(path, inner) if path.is_dir() else {inner: path.read_bytes()}
    return files


def _checksum(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()

"""Holds a bot's files as a value, and sets the limits on them."""

import codecs
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from judger.errors import CallerError
from judger.sandbox.disks import usable_name
from judger.sandbox.machine import IS_LINUX, IS_WINDOWS
from judger.text import one_line

Files = dict[str, bytes]  # by relative path; a name that ends in "/" is an empty folder

MAX_MEGABYTES = 256
MAX_FILES = 10_000
MANIFEST = "bot.toml"
OUTPUT_MARKER = ".judger-output"  # a folder that holds this file is ours, never part of a bot
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")
WINDOWS_PROGRAM_STARTS = (b"MZ\x90\0", b"MZx\0")  # the second is from LLVM's linker
_PROGRAM_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!")
_PROGRAM_STARTS_HERE = (*_PROGRAM_STARTS, *WINDOWS_PROGRAM_STARTS * IS_WINDOWS)

_NEVER_KEPT = ("__pycache__", "__MACOSX", ".git", ".env", ".DS_Store")
# Any other dotfile stays, as a build may need it.
_HIDDEN_CLUTTER = r"""(?ix) \. (
      git.* | hg.* | svn | bzr | jj                                               # version control
    | env.* | .*\.env | direnv | .*(secret|credential|token|passw|key|auth).*     # secrets
    | ssh | gnupg | aws | azure | gcloud | kube | docker | config | local | m2 | .*\.pem
    | netrc | npmrc | yarnrc.* | pypirc | pgpass | s3cfg | boto | my\.cnf | .*history | bash.* | zsh.*
    | idea | vs | vscode.* | settings | project | classpath | .*\.sw. | [#~].*    # editors and linters
    | editorconfig | clang.* | .*ignore | .*lint.* | flake8 | pre-commit.* | travis.* | python-version
    | .*cache.* | venv | tox | nox | coverage | hypothesis | ipynb_checkpoints    # what tools leave
    | gradle | build | bin | Trash.* | nfs.* | directory | judger.*
)"""


def is_clutter(name: str) -> bool:
    """Say whether the file or folder with this relative name is no part of a bot."""
    folder, _, last = name.rpartition("/")
    if last in _NEVER_KEPT or last.startswith("._"):
        return True
    if folder.endswith(".cargo") and last.startswith("credentials"):
        return True
    return last.startswith(".") and not _is_vendored(name) and bool(re.fullmatch(_HIDDEN_CLUTTER, last))


def is_generated(holds: Callable[[str], bool], read: Callable[[str], bytes]) -> bool:
    """Say whether a folder is our output, a virtual environment or Cargo's, by the names that it `holds`."""
    is_cargos = holds("CACHEDIR.TAG") and holds("../Cargo.toml")
    if is_cargos and holds(f"../{MANIFEST}"):  # its `run` may name a program in there
        is_cargos = not re.search(rb"\brun\b", read(f"../{MANIFEST}"))
    return holds(OUTPUT_MARKER) or (holds("pyvenv.cfg") and not holds("main.py")) or is_cargos


def _is_vendored(name: str) -> bool:
    """Say whether a file is in a vendored crate, which Cargo refuses unless it is whole, byte for byte."""
    return "vendor" in name.split("/")[:-2]


def is_program(content: bytes) -> bool:
    """Say whether a file can be run. Its content tells, since zips and Windows lose the executable bit."""
    return content.startswith(_PROGRAM_STARTS_HERE) and not content.startswith(b"#![")  # that is Rust


def is_python(name: str, content: bytes) -> bool:
    return name.lower().endswith(".py") or bool(re.match(rb"#![^\n]*python", content))


def check_size(bot: object, sizes: Iterable[int]) -> None:
    total = 0
    for count, size in enumerate(sizes, start=1):
        total += size
        if count > MAX_FILES or total > MAX_MEGABYTES << 20:
            raise CallerError(
                f"{bot} holds more than {MAX_MEGABYTES} MB or {MAX_FILES} files. "
                "Put the bot in a folder with only what it needs."
            )


def with_unix_lines(name: str, content: bytes) -> bytes:
    """Remove CRLF and a BOM from what cannot take them: makefiles and scripts, and for a BOM, Java."""
    if _is_vendored(name):
        return content
    bare = content.removeprefix(codecs.BOM_UTF8)
    is_script = bare.startswith(b"#!") and b"\0" not in bare
    if is_script or name.endswith((*MAKEFILES, ".mk", ".sh")):
        return bare.replace(b"\r\n", b"\n")
    return bare if name.endswith(".java") else content


def under(folder: str, files: Files) -> Files:
    """Return the files in `folder`, which is "" or ends in "/", by their names from there."""
    return {
        name.removeprefix(folder): content
        for name, content in files.items()
        if name.startswith(folder) and name != folder
    }


def source_text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def check_names(names: Iterable[str]) -> None:
    """Refuse names that a laptop's disk cannot hold. It would mix the files up, or write them elsewhere."""
    seen: dict[str, str] = {}
    for name in names:
        if any(usable_name(part) != part for part in name.split("/")):
            raise CallerError(f"Windows does not allow a file called {one_line(name)}. Rename it.")
        if (other := seen.setdefault(name.lower(), name)) != name:
            both = one_line(f"{other} and {name}")
            raise CallerError(f"This machine cannot tell the files {both} apart. Rename one.")


def write_files(files: Files, folder: Path) -> None:
    """Write the files so that a container's user can read them. The folder above keeps others out."""
    if not IS_LINUX:
        check_names(files)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        for inner in reversed(Path(name, "_" if name.endswith("/") else "").parents[:-1]):
            (folder / inner).mkdir(exist_ok=True)
            (folder / inner).chmod(0o755)
        if not name.endswith("/"):
            path.write_bytes(content)
            path.chmod(0o755 if is_program(content) else 0o644)

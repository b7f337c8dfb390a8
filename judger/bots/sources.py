"""Reads which other files a source file needs.

It uses patterns and no parsers, since the source may be for a newer compiler, or have an error.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from judger.bots.files import Files, folder_of, source_text

_IMPORT = re.compile(r"(?:\bfrom[ \t]+([\w.]+)[ \t]+)?\bimport\b[ \t]*(\([^()]*\)|(?:[\w.,* \t]|\\\r?\n)+)")
_DYNAMIC_IMPORT = re.compile(r"""\b(?:import_module|__import__)\(\s*["']([\w.]+)""")
_PYTHON_PROSE = re.compile(r'''""".*?"""|\'\'\'.*?\'\'\'|("[^"\n]*"|'[^'\n]*')|#[^\n]*''', re.DOTALL)
_C_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TEST = re.compile(r"(^|/)((?i:tests?)/|test_|(conftest|setup)\.py$)|([_.]test|Tests?)\.\w+$")
_ASIDE = re.compile(
    r"(^|/)(?i:examples|benches|benchmarks|tools|scripts|testdata|xtask|third[_-]party|extern(al)?)/"
    r"|\.config\.[cm]?js$"
)
_LIBRARY = re.compile(
    r"(^|/)(node_modules|vendor|site-packages|samples|CMakeFiles|judger_sdk|judger_logic|\.[^/]+)/"
)

GUARDED_START = re.compile(rb"__main__|require\.main|\b(void|int) main\b")  # a program, though also loaded
JAVA_MAIN = r"\bvoid\s+main\s*\("
INCLUDE = re.compile(r'#\s*include\s*"([^"\n\0]{1,200})"')


def is_test(name: str) -> bool:
    return bool(_TEST.search(name))


def is_aside(name: str) -> bool:
    """Say whether this is a test, an example or a tool, which gives way to any other program."""
    return is_test(name) or bool(_ASIDE.search(name))


def is_library(name: str) -> bool:
    """Say whether this is someone else's code, or a tool's, in which no bot is looked for."""
    return bool(_LIBRARY.search(name))


def code_of(name: str, content: bytes) -> str:
    """Return the source without its comments."""
    comment = _C_COMMENT if not name.lower().endswith(".py") and content[:2] != b"#!" else _PYTHON_PROSE
    return comment.sub(lambda found: found[1] or "", source_text(content))


def imports(source: str) -> set[str]:
    """List the dotted names that Python source may import: `from a import b` gives `a` and `a.b`."""
    found = set(_DYNAMIC_IMPORT.findall(source))
    for package, names in _IMPORT.findall(source):
        found.add(package)
        found.update(f"{package}.{name}" for name in re.findall(r"[\w.]+|\*", names))
    return {name.strip(".") for name in found} - {""}


def python_modules(source: str) -> Iterator[str]:
    for name in imports(source):
        parts = name.split(".")[:20]
        for count in range(1, len(parts) + 1):
            yield "/".join(parts[:count]) + ".py"
            yield "/".join(parts[:count]) + "/__init__.py"


def javascript_modules(source: str) -> Iterator[str]:
    yield "package.json"  # says which kind of modules these are
    for name in re.findall(r"""["'](\.\.?/[^"'\n\0]{1,200})["']""", source):
        yield from (name + end for end in ("", ".js", ".json", "/index.js"))


def java_classes(source: str) -> Iterator[str]:
    """Yield the files that Java source may need. A leading slash stands for the folder of all packages."""
    classes = set(re.findall(r"\b[A-Z]\w{0,200}", source))
    yield from (f"{name}.java" for name in classes)
    some = sorted(classes)[:500]  # to try in each package that is imported whole
    for package, name in set(
        re.findall(r"(?<![\w.])((?:[a-z_]\w{0,99}\.){1,20})([A-Z]\w{0,200}|\*)", source)
    ):
        yield from (f"/{package.replace('.', '/')}{one}.java" for one in (some if name == "*" else [name]))


def java_package(source: str) -> list[str]:
    found = re.search(r"(?m)^\ufeff?[ \t]*package\s+([\w.]+)", source)
    return found[1].split(".") if found else []


def java_class_of(name: str, content: bytes) -> str:
    """Return the full name of the class that a Java file starts from."""
    code, main = code_of(name, content), posixpath.splitext(posixpath.basename(name))[0]
    if not re.search(rf"\b(class|enum|record|interface)\s+{re.escape(main)}\b", code):
        classes = re.findall(r"(?m)^(?:\w+ +)*class\s+(\w+)", re.split(JAVA_MAIN, code)[0])
        main = classes[-1] if classes else main
    return ".".join([*java_package(code), main])


def rust_modules(source: str) -> Iterator[str]:
    for name in re.findall(r"\bmod\s+(\w{1,200})\s*;", source):
        yield from (f"{name}.rs", f"{name}/mod.rs")


def beside(name: str, relative: str) -> str:
    return posixpath.normpath(folder_of(name) + relative)


class Imports:
    """Tells which of a bot's Python files load which, reading each once."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._modules = cache(lambda name: set(python_modules(code_of(name, files[name]))))

    def reached(self, entry: str) -> set[str]:
        """Return `entry` and the files that it imports at any remove."""
        reached, pending = {entry}, [entry]
        while pending:
            name = pending.pop()
            folders = {"", folder_of(name), folder_of(entry)}
            named = {folder + module for folder in folders for module in self._modules(name)}
            pending += (new := {path for path in named - reached if path in self._files})
            reached |= new
        return reached

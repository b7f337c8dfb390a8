"""Finds what works on the author's Windows or Mac, and will fail on a Linux server.

It reads only the code that the bot loads, and passes over what stands behind a test of the system.
"""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from judger.bots.files import (
    CPP_SUFFIXES,
    MAKEFILES,
    MANIFEST,
    WINDOWS_PROGRAM_STARTS,
    Files,
    folder_of,
    is_python,
    source_text,
)
from judger.bots.finder import find_recipe
from judger.bots.recipes import C_MAIN
from judger.bots.sources import beside, code_of, is_aside, is_library, python_modules, rust_modules

_MAC_PROGRAM_STARTS = (b"\xcf\xfa\xed\xfe",)
_C_SOURCES = (".c", *CPP_SUFFIXES)
_OTHER_SOURCES = (".rs", ".go", ".java", ".js", ".mjs", ".cjs", ".sh")
_SYSTEM_TEST = re.compile(
    r"\b(platform|os\.name|hasattr|GOOS)\b|(?i:\b\w*(is_?(win|mac)|windows|darwin|linux|posix|unix)\w*\b)"
    r"|\b_?(WIN|MAC)\w*\b|target_os"
)
_PYTHON_NAMES = re.compile(
    r"(_?winreg|msvcrt|winsound|_winapi|win32\w+|pywintypes|pythoncom|AppKit|objc)(?=\.|$)"
    r"|os\.(startfile|O_BINARY|O_TEXT|add_dll_directory)$|ctypes\.(windll|WinDLL|oledll)\b"
)
_HEADERS = re.compile(
    r"(?i)(windows|windef|winbase|winuser|conio|winsock2?|ws2tcpip|direct|io|tchar|process|intrin|crtdbg|dos"
    r"|psapi|mmsystem|(mach|mach-o|libkern|dispatch|CoreFoundation|Accelerate)/\w+)\.h"
)
_STANDARD_HEADERS = re.compile(
    r"(assert|ctype|limits|math|std\w+|string|time|unistd|bits/stdc\+\+)\.h"
    r"|algorithm|c?string|iostream|[fs]stream|vector|map|set|queue|cmath|cstd\w+"
)
_C_NAMES = re.compile(
    r"\b((?:f?scanf|sscanf|s?printf|strn?cpy|strcat|fopen|gets)_s|_setmode|_fileno|_?itoa|_?stricmp)(?=\s*\()"
    r"|\b(__int64|_O_BINARY)\b"
)
_OTHER_NAMES = re.compile(r"\bstd::os::(windows|macos)\b|\bsyscall\.(NewLazyDLL|LoadDLL)\b")
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]{1,200})')
_STRINGS = re.compile(r"""(["'])((?:(?!\1)[^\\\n]|\\.){1,300})\1""")
_HOME_PATH = re.compile(r"[A-Za-z]:[\\/]\w|/(Users|Volumes)/\w")
_CASE_ADVICE = "and Linux tells capitals from small letters."
_FILE_CALLS = ("open", "listdir", "scandir", "walk", "chdir")  # for these, a bare word is a path too
_MESSAGES = ("print", "debug", "info", "warning", "error", "exit", "write", "add_argument")


def server_problems(files: Files) -> list[str]:
    """Return a sentence for each thing that will fail on Linux, with the file and line that it is in."""
    try:
        recipe = find_recipe(files)
    except ValueError:  # its build will say why
        return []
    return list(dict.fromkeys(_Review(files).problems(recipe.run or [], recipe.build)))


class _Review:
    """Looks through one bot's files."""

    def __init__(self, files: Files) -> None:
        self._files = files
        folders = {name[: slash.start()] for name in files for slash in re.finditer("/", name)}
        self._paths = folders | files.keys()
        self._by_lower_case = {path.lower(): path for path in sorted(self._paths)}
        self._pending: list[str] = []

    def problems(self, run: list[str], build: list[list[str]]) -> Iterator[str]:
        files = self._files
        built = [word for step in build for word in (step[2].split() if step[1:2] == ["-ec"] else step)]
        named = [posixpath.normpath(word) for word in run + built]
        if run and not build:
            for name in {named[0], f"{named[0]}.exe"} & files.keys():
                if system := _system_of(files[name]):
                    yield f"{name} is a program for {system}. Hand in its source."
        if (
            build
            and run
            and run[0].endswith(".exe")
            and not any(named[0] in word for word in named[len(run) :])
        ):
            yield f"{MANIFEST} runs {run[0]}, but on Linux a program's name has no .exe. Leave that off."
        self._pending = [name for name in named if name in files and is_python(name, files[name])]
        if build or not self._pending:
            self._pending += [name for name in sorted(files) if self._is_built(name, named)]
        seen = set()
        while self._pending:
            if (name := self._pending.pop(0)) not in seen:
                seen.add(name)
                yield from (f"{name}, line {line}: {text}" for line, text in sorted(self._in_file(name)))
        for name in files.keys() & {MANIFEST, "CMakeLists.txt", *MAKEFILES}:
            for line, text in enumerate(re.sub("#.*", "", source_text(files[name])).split("\n"), 1):
                for word in re.findall(r"[\w./\\-]+\.\w+", text):
                    yield from (f"{name}, line {line}: {text}" for text in self._misnamed(name, word))

    def _is_built(self, name: str, named: list[str]) -> bool:
        if name in named or is_aside(name) or is_library(name):
            return name in named and name.lower().endswith(_C_SOURCES + _OTHER_SOURCES)
        if name.lower().endswith(_C_SOURCES):  # a compiler that we call is given all its sources
            is_rival = "main.cpp" in self._files and re.search(C_MAIN, code_of(name, self._files[name]))
            is_ours = name == "main.cpp" or not (is_rival or _SYSTEM_TEST.search(name))
            return is_ours and not any(word in self._files and word.endswith(_C_SOURCES) for word in named)
        return name.endswith(_OTHER_SOURCES) and not _SYSTEM_TEST.search(name)

    def _in_file(self, name: str) -> Iterator[tuple[int, str]]:
        content = self._files[name]
        if is_python(name, content):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # such as of "data\weights.bin"
                tree = ast.parse(content)
                yield from self._in_python(name, tree, any(map(_is_system_test, ast.walk(tree))))
            return
        is_c = not name.endswith(_OTHER_SOURCES)
        code = _without_comments(source_text(content))
        is_careful = not is_c and bool(_SYSTEM_TEST.search(_OTHER_NAMES.sub("", code)))
        for line, text in _unconditional_lines(code) if is_c else enumerate(code.split("\n"), 1):
            if include := _INCLUDE.match(text):
                yield from ((line, problem) for problem in self._included(name, include[1], include[2]))
                continue
            found = (_C_NAMES if is_c else _OTHER_NAMES).search(_STRINGS.sub("", text))
            if found and not is_careful and not re.search(rf"(define|int|void|\*)\s*{found[0]}\b", code):
                yield line, _not_on_linux(found[0])
            paths = [path.replace("\\\\", "\\") for _, path in _STRINGS.findall(text)]
            paths += rust_modules(text) if name.endswith(".rs") else []
            paths += [f"{path}.js" for path in paths if path.startswith(("./", "../"))]
            for path in paths:
                if not (is_careful and ("\\" in path or _HOME_PATH.match(path))):
                    yield from ((line, problem) for problem in self._misnamed(name, path))

    def _included(self, name: str, bracket: str, header: str) -> Iterator[str]:
        meant = posixpath.normpath(header.replace("\\", "/"))
        own = [self._by_lower_case.get(beside(name, meant).lower())]
        own += [path for path in self._files if f"/{path}".endswith(f"/{meant}")]
        own += [path for low, path in self._by_lower_case.items() if f"/{low}".endswith(f"/{meant.lower()}")]
        path = next((path for path in own if path in self._files), None)
        if path and bracket == "<" and _STANDARD_HEADERS.fullmatch(meant):
            return
        self._pending += [path] if path else []
        if "\\" in header:
            yield f"Write / in place of \\ in {header}."
        elif path and path != beside(name, meant) and not f"/{path}".endswith(f"/{meant}"):
            yield _wrong_case(header, path)
        elif not path and _HEADERS.fullmatch(header):
            yield _not_on_linux(header)
        elif not path and header != header.lower() and _STANDARD_HEADERS.fullmatch(header.lower()):
            yield _wrong_case(header, header.lower())

    def _in_python(self, name: str, node: ast.AST, tests_system: bool) -> Iterator[tuple[int, str]]:
        """Look through a node. Where the file `tests_system`, a function may be meant for only one."""
        line, children = getattr(node, "lineno", 0), list(ast.iter_child_nodes(node))
        is_function = isinstance(node, ast.FunctionDef | ast.Lambda)
        is_for_one_system = _is_system_test(node) or (is_function and tests_system)
        if is_for_one_system or _is_forgiving(node):
            # A name in the wrong case is a mistake on any system, and one that `except` would only hide.
            loaded = len(self._pending)
            for line, problem in (one for child in children for one in self._in_python(name, child, True)):
                if problem.endswith(_CASE_ADVICE):
                    yield line, problem
            del self._pending[loaded:]
            return
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((line, problem) for problem in self._imported(name, node))
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if node.value.id in ("os", "ctypes") and _PYTHON_NAMES.match(used := ast.unparse(node)):
                yield line, _not_on_linux(used)
        elif _is_message(node):
            children = [child for child in children if isinstance(child, ast.Call)]
        elif isinstance(node, ast.Call) and _called(node) in _FILE_CALLS and node.args:
            path = _joined_path(node.args[0])
            yield from ((line, problem) for problem in self._misnamed(name, path, is_path=True))
        elif path := _joined_path(node):
            yield from ((line, problem) for problem in self._misnamed(name, path))
            children = [child for child in children if not _joined_path(child)]
        for child in children:
            yield from self._in_python(name, child, tests_system)

    def _imported(self, name: str, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        modules = set(python_modules(ast.unparse(node)))
        own = {folder + module for folder in ("", folder_of(name)) for module in modules} & self._files.keys()
        self._pending += sorted(own)
        for module in (package + alias.name for alias in node.names):
            if not own and (found := _PYTHON_NAMES.match(module)):
                yield _not_on_linux(found[0])
            # Python minds the case of an import on every system, so the trial finds a wrong one.
            built = [path for path in self._files if path.startswith(module.partition(".")[0] + ".")]
            if built and all(_system_of(self._files[path]) for path in built):
                yield f"{built[0]} is built for {_system_of(self._files[built[0]])}. Do without it."

    def _misnamed(self, name: str, text: str, is_path: bool = False) -> Iterator[str]:
        """Say what is wrong with a piece of text, if it is a path that only a laptop would find."""
        if _HOME_PATH.match(text):
            yield f"{text} is only on your computer. Put the file in the bot's folder, and use its name."
            return
        meant = posixpath.normpath(text.replace("\\", "/").lstrip("/"))
        places = [meant, beside(name, meant)]
        if not (is_path or re.search(r"\w[./\\]\w", text)) or (
            "\\" not in text and self._paths.intersection(places)
        ):
            for path in self._paths.intersection(places) if text.endswith((".dll", ".dylib")) else ():
                if not any(other.endswith(".so") for other in self._files):
                    yield f"{path} is not a library for Linux. Have the bot's build make one."
            return
        for path in filter(None, (self._by_lower_case.get(place.lower()) for place in places)):
            yield f"Write / in place of \\ in {text}." if "\\" in text else _wrong_case(text, path)


def _wrong_case(used: str, real: str) -> str:
    return f"It names {used}, but the file is {real}, {_CASE_ADVICE}"


def _not_on_linux(thing: str) -> str:
    return f"Linux has no {thing}. Do without it."


def _system_of(content: bytes) -> str | None:
    if content.startswith(WINDOWS_PROGRAM_STARTS):
        return "Windows"
    return "macOS" if content.startswith(_MAC_PROGRAM_STARTS) else None


def _without_comments(code: str) -> str:
    """Blank out comments in the style of C, and keep the lines' numbers."""
    pattern = r'(?s)("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)'
    return re.sub(pattern, lambda found: found[1] or "\n" * found[0].count("\n"), code)


def _unconditional_lines(code: str) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of C that are under no `#if`, other than a header's own guard."""
    guards = set(re.findall(r"#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\b", code))
    is_conditional: list[bool] = []
    for number, line in enumerate(code.split("\n"), 1):
        if opening := re.match(r"\s*#\s*if(ndef\s+(\w+))?", line):
            is_conditional.append(opening[2] not in guards)
        elif re.match(r"\s*#\s*endif", line):
            del is_conditional[-1:]
        elif not any(is_conditional):
            yield number, line


def _is_system_test(node: ast.AST) -> bool:
    if isinstance(node, ast.Match):
        return bool(_SYSTEM_TEST.search(ast.unparse(node.subject)))
    is_choice = isinstance(node, ast.If | ast.IfExp | ast.BoolOp)
    return is_choice and bool(_SYSTEM_TEST.search(ast.unparse(getattr(node, "test", node))))


def _is_forgiving(node: ast.AST) -> bool:
    """Say whether this is a block that catches the failure of an import, or of a missing name."""
    if isinstance(node, ast.With):
        return "suppress(" in ast.unparse(node.items[0])
    handlers = node.handlers if isinstance(node, ast.Try) else []
    caught = " ".join(ast.unparse(one.type) if one.type else "Exception" for one in handlers)
    return bool(re.search(r"\b(Import|ModuleNotFound|Attribute)Error|\b(Base)?Exception", caught))


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _is_message(node: ast.AST) -> bool:
    """Say whether this is text for people, such as a docstring or what is printed."""
    if isinstance(node, ast.Call):
        return _called(node) in _MESSAGES
    return isinstance(node, ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _joined_path(node: ast.AST) -> str:
    """Return the text of a string, or the known end of a path that `/`, `join` or `Path` puts together."""
    match node:
        case ast.Constant(value=str(text)):
            return text[:300]
        case ast.BinOp(op=ast.Div()):
            parts = [node.left, node.right]
        case ast.Call(func=ast.Attribute(attr="join" | "joinpath" | "Path") | ast.Name(id="join" | "Path")):
            parts = node.args
        case _:
            return ""
    return "/".join(map(_joined_path, parts)).rpartition("//")[2].strip("/")

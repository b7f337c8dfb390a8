"""The languages that have a kit. Each has one row here, and a folder of its name in templates/."""

import keyword
from collections.abc import Callable
from typing import NamedTuple

from judger.bots.files import Files
from judger.bots.sdk import cpp_sdk_paths, read_paths
from judger.kits.names import Style, camel, pascal, snake, unchanged, upper


class KitLanguage(NamedTuple):
    """How a language writes names, and what else its templates do not say."""

    title: str
    entry: str  # the file with the function to fill in
    tools: tuple[str, ...]  # the programs that build and run it
    types: Style
    fields: Style
    choices: Style  # of an enum
    reserved: str  # its keywords, and the names that its templates use, with spaces between
    has_enum_scope: bool = True  # or else a choice is named after its enum, and stands among the types
    sdk: Callable[[], Files] = dict  # the files that it takes from our SDK


def _cpp_runtime() -> Files:
    """Read the SDK's headers that know no game. A game's have a folder, and a header of the same name."""
    paths = cpp_sdk_paths()
    folders = {name.rpartition("/")[0] for name in paths}
    common = (name for name in paths if name.count("/") == 1 and name.removesuffix(".hpp") not in folders)
    return read_paths({name: paths[name] for name in common})


LANGUAGES = {
    "python": KitLanguage(
        "Python", "main.py", (), pascal, unchanged, unchanged,
        " ".join(keyword.kwlist) + " Any Callable Clock Codec Enum Literal NamedTuple Quoted Shapes",
    ),
    "cpp": KitLanguage(
        "C++", "main.cpp", ("make", "g++"), pascal, snake, pascal,
        """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
        char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
        constinit continue decltype default delete do double dynamic_cast else enum explicit export extern
        false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
        operator or or_eq private protected public register reinterpret_cast requires return short signed
        sizeof static static_assert static_cast struct switch template this thread_local throw true try
        typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
        environ errno far interface linux near pascal small stderr stdin stdout unix Json""",
        sdk=_cpp_runtime,
    ),
    "java": KitLanguage(
        "Java", "src/main/java/bot/Bot.java", ("javac", "java"), pascal, camel, upper,
        """abstract assert boolean break byte case catch char class const continue default do double else
        enum extends false final finally float for goto if implements import instanceof int interface long
        native new null package private protected public return short static strictfp super switch
        synchronized this throw throws transient true try void volatile while yield clone finalize getClass
        hashCode notify notifyAll toJson toString wait Boolean Connection Double Function Game Json Judger
        List Long Map Object Optional Override String""",
    ),
    "rust": KitLanguage(
        "Rust", "src/main.rs", ("cargo",), pascal, snake, pascal,
        """abstract as async await become box break const continue crate do dyn else enum extern false final
        fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static
        struct super trait true try type typeof unsafe unsized use virtual where while yield Connection
        FnMut Json Option Self String Vec Wire""",
    ),
    "go": KitLanguage("Go", "main.go", ("go",), pascal, pascal, pascal, "Run", has_enum_scope=False),
    "js": KitLanguage(
        "JavaScript", "main.js", ("node",), pascal, camel, upper,
        "constructor toJson toString valueOf Array Boolean Error Function Map Number Object Promise String",
    ),
}  # fmt: skip

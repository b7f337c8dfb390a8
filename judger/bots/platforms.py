"""Declares how each learning platform names hand-ins, and what it wants feedback to be called."""

import base64
import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from judger.bots.files import Files
from judger.errors import CallerError
from judger.text import one_line

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CANVAS_FILE = r"(?(file_id)(?P<file>.+)|(?P<extra>text|link)\.html)"
_PROSE = re.compile(r"readme|\.(md|pdf)$", re.IGNORECASE)
_CANVAS_NUMBER = re.compile(r"(.+)-([1-7]|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.[A-Za-z]\w*)*)")


class Submitter(NamedTuple):
    name: str
    id: str


Submitters = Mapping[str, list[Submitter]]  # by the name of their folder in the export


def _canvas_names(files: Files) -> dict[str, str]:
    """Undo the number that Canvas adds to a name used before, as in main-1.py.

    The number is the student's own, and stays, if their other files spell it, or have a pattern in its place.
    """
    names = {}
    texts = {name: content for name, content in files.items() if not _PROSE.search(name)}
    for name in files:
        if found := _CANVAS_NUMBER.fullmatch(name):
            stem, number, suffix = (re.escape(part.encode(errors="replace")) for part in found.groups())
            whole = number + (suffix or rb"[\"']")
            spelt = re.compile(rb"%s(?<!\w%s)-(%s|%s[\"']|[{%%$*?[\\\"'`])" % (stem, stem, whole, number))
            if not any(spelt.search(content) for other, content in texts.items() if other != name):
                names[name] = found[1] + found[3]
    return names


def _brightspace_moment(text: str) -> tuple[int, ...] | None:
    """Read a moment such as "Jan 9, 2026 903 PM" or "9 January 2026 2103"."""
    found = re.fullmatch(
        r"(.+) (\d{4}) (\d\d?)[:_]?(\d\d) ?([ap]m)?(?:\..*)?", " ".join(text.lower().split())
    )
    if not found:
        return None
    date, year, hour, minute, half = found.groups()
    month = next((number for number, name in enumerate(_MONTHS) if name in date), None)
    if month is None or not (day := re.search(r"\d+", date)):
        return None
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    return int(year), month, int(day[0]), hours, int(minute)


def _gradescope_submitters(name: str, content: bytes) -> Submitters:
    import yaml

    class Loader(yaml.BaseLoader):
        """Makes only text, lists and mappings, whatever Ruby's tags say."""

    # Ruby writes text that is not ASCII this way, unless it knows the encoding.
    Loader.add_constructor("!binary", lambda _, node: base64.b64decode(node.value).decode(errors="replace"))
    try:
        return {
            folder: [
                Submitter(one[":name"].strip(), one.get(":sid", "").strip()) for one in row[":submitters"]
            ]
            for folder, row in yaml.load(content, Loader).items()
        }
    except (yaml.YAMLError, RecursionError, AttributeError, KeyError, TypeError, ValueError):
        raise CallerError(
            f"{one_line(name)} does not list each submission's submitters. Download the export again."
        ) from None


class Platform(NamedTuple):
    """How one platform lays out an export.

    `pattern` matches the name of a file or folder in it, with any of these groups: `owner`, the owner's `id`,
    the `attempt`, the `file` as the student named it, and `extra` for a receipt or a comment.
    """

    pattern: str
    feedback: str = "{original}/"  # filled from the groups; a folder, or else a zip
    moment: Callable[[str], tuple[int, ...] | None] = lambda attempt: tuple(
        map(int, re.findall(r"\d+", attempt))
    )
    own_names: Callable[[Files], dict[str, str]] = lambda files: {}  # for the files that it has renamed
    index_file: str = ""  # a file that lists the submitters, where the names do not say them
    read_index: Callable[[str, bytes], Submitters] = lambda name, content: {}
    has_lookalikes: bool = False  # people name their own files this way too

    def fields(self, name: str) -> dict[str, str] | None:
        """Return the pattern's groups in this name, or None if it is not one of this platform's."""
        found = re.fullmatch(self.pattern, name)
        return found and found.groupdict("")


MOODLE = Platform(
    r"(?P<owner>.*?)_(?P<id>\d+)_assign(submission|feedback)_(file|(?P<extra>[a-z]+))_?(?P<file>.*)",
    feedback="{owner}_{id}_assignsubmission_file_/",
)
BLACKBOARD = Platform(
    r"(?P<owner>.+_.+?)_[^\W_]+_(?P<attempt>\d{4}(-\d\d){5})(_(?P<file>.+)|(?P<extra>\.txt))",
)
CANVAS_ANONYMOUS = Platform(
    r"(?P<start>((?i:late)_)?(?P<owner>anon_(?P<id>[^\W_]+))_(?P<file_id>\d+_)?)" + _CANVAS_FILE,
    feedback="{start}feedback.zip",
    own_names=_canvas_names,
)
CANVAS = Platform(
    r"(?P<start>(?P<owner>.+?)_((?i:late)_)?(?P<id>\d+)_(?P<file_id>\d{3,}_)?)" + _CANVAS_FILE,
    feedback="{start}feedback.zip",
    own_names=_canvas_names,
    has_lookalikes=True,
)
BRIGHTSPACE = Platform(
    r"(?P<id>\d+)-\d+ - (?P<owner>.+?) ?- (?P<attempt>[^-]*\d{4}[^-]*?)( ?- (?P<file>.+))?",
    moment=_brightspace_moment,
)
GRADESCOPE = Platform(
    r"(?P<owner>submission_\d+)",
    index_file="submission_metadata.yml",
    read_index=_gradescope_submitters,
)
PLATFORMS = (MOODLE, BLACKBOARD, CANVAS_ANONYMOUS, CANVAS, BRIGHTSPACE, GRADESCOPE)


def is_from_a_platform(name: str) -> bool:
    """Say whether a file or folder of this name shows that it lies in a platform's export."""
    return any(name == one.index_file if one.index_file else one.fields(name) for one in PLATFORMS)


def platform_of(names: Collection[str]) -> Platform | None:
    """Return the one platform that wrote an export with these files and folders, if any did."""
    ids = {one: [found.get("id") for name in names if (found := one.fields(name))] for one in PLATFORMS}
    platform = max(PLATFORMS, key=lambda one: len(ids[one]))
    count = len(ids[platform])
    # lab_2_1001_ada.py and lab_2_1002_bo.py are not two files of the user number 2.
    if platform.has_lookalikes and (count * 2 < len(names) or count > len(set(ids[platform])) == 1):
        return None
    return platform if count else None


def read_originals(originals: Collection[str]) -> dict[str, tuple[Platform, dict[str, str]]]:
    """Read again the names that a run keeps of its hand-ins. The group `id` is the gradebook's."""
    platform = platform_of(originals)
    return {name: (platform, found) for name in originals if platform and (found := platform.fields(name))}

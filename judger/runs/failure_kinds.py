"""Says which failures are alike, for feedback and for a team's page."""

import re


def failure_kind(verdict: str, detail: str) -> str:
    """Return what failures of one kind share: the verdict, the cause and the last line, without numbers."""
    first, *printed = detail.strip().split("\n")
    return re.sub(r"\d+", "N", " ".join([verdict, first, *printed[-1:]]))

"""Names that have moved to `logged.py`."""

from judger.match.logged import SETUP, round_name

__all__ = ["SETUP", "round_name"]

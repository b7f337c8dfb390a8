"""Lets a person play against bots in the viewer (docs/play.md)."""

from judger.web.play.seat import HumanSeat
from judger.web.play.server import PlayServer

__all__ = ["HumanSeat", "PlayServer"]

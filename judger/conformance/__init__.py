"""Tests a game as its players will: with good bots, and with garbage, crashes and silence from every seat."""

from judger.conformance.checks import Check, GameReport, check_game

__all__ = ["Check", "GameReport", "check_game"]

"""Tests a game as its players will: with good bots, and with garbage, crashes and silence from every seat."""

"""Lanterns, a small game to turn into your own. rules.md has its rules, and referee.py runs a match."""

"""Writes a starter bot in each language from the messages that a game declares (docs/kits.md)."""

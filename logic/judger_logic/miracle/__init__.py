"""Miracle, a two-player hex strategy game by Zijing Studio (docs/miracle.md).

Read in this order: `cards` and `board` hold the facts, `state` a position, `rules` what changes it,
and `referee` a match. Bots import this package too, so nothing is loaded here.
"""

"""The games: one subpackage each, behind the interface in `referee`. Standard library only."""

DEFAULT_GAME = "miracle"

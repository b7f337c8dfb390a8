"""The games: one subpackage each, behind the interface in `referee`. Standard library only."""

DEFAULT_GAME = "miracle"
SHIPPED_GAMES = ("diamond", "miracle", "netroboter")  # a user may have copied others in beside them

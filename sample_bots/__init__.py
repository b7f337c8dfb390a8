"""Bots that ship with judger. The folder GAME/NAME is `sample:NAME` on the command line."""

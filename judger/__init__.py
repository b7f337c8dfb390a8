"""The platform: runs matches between sandboxed bots. It knows no game's rules."""

__version__ = "0.1.0"

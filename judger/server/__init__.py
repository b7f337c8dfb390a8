"""The contest server (docs/server.md). Only `client` works without the `server` extra."""

"""The one process that owns the workers. `python -m judger.server.process` runs it."""

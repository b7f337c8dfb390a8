"""Pure functions over results: tests, intervals and ratings (docs/statistics.md)."""

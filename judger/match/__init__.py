"""One match: the relay loop, framing, clocks, verdicts, and the adapter for logic processes."""

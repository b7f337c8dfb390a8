"""One match: the loop, seats, clocks, outside logics, and writing the log. `play` is the way in."""

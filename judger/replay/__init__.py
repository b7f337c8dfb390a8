"""Match logs: writing, verifying and showing them."""

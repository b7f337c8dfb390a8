"""The tournament after the deadline."""

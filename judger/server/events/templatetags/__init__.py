"""The tags with which other pages show events."""

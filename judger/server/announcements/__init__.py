"""Shows announcements on every page until they are read."""

"""Records each act of an organiser or assistant."""

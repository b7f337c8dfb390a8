"""Writes every HTML page: the viewer, play by hand, a run's site and its feedback."""

"""Uploads, and which of a team's versions plays."""

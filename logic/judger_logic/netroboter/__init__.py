"""netRoboter: Ricochet Robots for players who bid at the same time (docs/netroboter.md)."""

"""The tournaments of a season: how they are scheduled, played and revealed."""

"""The pages that only organisers see."""

"""Games, ratings and challenges."""

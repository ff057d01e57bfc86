"""Finding the way between places."""

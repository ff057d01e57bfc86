"""Moving about the map, and distances on it."""

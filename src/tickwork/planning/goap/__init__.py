"""Fast thought: the cheapest plan within a frame."""

"""Search, with no agent in it."""

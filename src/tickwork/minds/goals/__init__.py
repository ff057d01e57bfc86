"""What a mind wants, and how much."""

"""The rules: the phases of one tick, and what they share."""

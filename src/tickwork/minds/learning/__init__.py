"""Surprise, blame, and the rules and macros that a mind acquires."""

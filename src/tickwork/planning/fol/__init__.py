"""Slow thought: a plan over everything that a mind believes."""

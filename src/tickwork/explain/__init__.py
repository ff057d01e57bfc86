"""Answers to "why?", and the story of a run. Nothing here changes a world."""

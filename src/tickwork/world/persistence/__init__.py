"""Saves, history, and files that survive a crash."""

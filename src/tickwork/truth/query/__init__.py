"""Conditions and numbers, solved against truth."""

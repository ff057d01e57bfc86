"""Deliberation, and the budget that rations it."""

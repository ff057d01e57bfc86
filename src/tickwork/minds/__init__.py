"""Beliefs in, intents out. Nothing here can see the truth."""

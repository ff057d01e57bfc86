"""Gives minds bodies and senses: percepts in from truth, and intents out to it."""

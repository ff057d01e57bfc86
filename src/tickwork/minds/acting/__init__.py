"""Plans, reactions and speech: the intents that a mind emits."""

"""The table of agents, which a game can afford to ask for on every frame."""

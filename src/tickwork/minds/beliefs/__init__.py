"""What a mind believes, and how percepts change it."""

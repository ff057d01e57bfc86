"""Where facts and agents are kept, and what has changed."""

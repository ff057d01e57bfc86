"""Laws, actions and commands: what they claim, and what they change."""

"""Plans that worked, generalised and used again."""

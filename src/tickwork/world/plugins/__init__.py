"""The user's own Python: components, systems, daemons and filters."""

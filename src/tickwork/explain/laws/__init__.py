"""Why something is really so: what last changed it, and why a law did or did not fire."""

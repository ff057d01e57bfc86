"""Thin layers over `flow`: reach, messages, economy, machine work and detection."""

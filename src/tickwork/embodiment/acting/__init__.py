"""From intents to attempts on truth, and what a body does by itself."""

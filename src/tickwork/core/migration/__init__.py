"""Opening state under other names, or in another layout, than it was saved with."""

"""The border between truth and minds."""

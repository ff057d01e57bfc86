"""A trace, told as sentences."""

"""Reads a world's minds and senses, and puts their tables together."""

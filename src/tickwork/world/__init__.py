"""Composes substrates and ticks them."""

"""Topology and time, with no domain in them."""

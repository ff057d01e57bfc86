"""Putting things on a lattice."""

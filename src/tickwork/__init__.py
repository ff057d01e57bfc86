"""Tickwork: one deterministic clock for flows, minds and a conserved lattice."""

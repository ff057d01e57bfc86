"""Metered evaluation: a Horn prover and a CEK machine."""

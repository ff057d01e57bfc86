"""Sweeps over parameters and seeds."""

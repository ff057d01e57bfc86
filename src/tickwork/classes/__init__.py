"""Agents and models written as Python classes, which are compiled onto truth."""

"""Regression search over bits, shared by frames and PDDL."""

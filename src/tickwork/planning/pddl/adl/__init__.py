"""ADL: disjunctions, quantifiers and conditional effects.

A problem is ground to propositional conditions. If splitting its actions by cases stays small, it
becomes STRIPS for the two spaces. Otherwise its whole states are searched forward, under
projections of their own.
"""

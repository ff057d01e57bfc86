"""ADL: disjunctions, quantifiers and conditional effects.

A problem is ground to propositional conditions. If splitting its actions by cases stays small, it
becomes STRIPS and gets all of that planner's estimates. Otherwise its states are searched directly.
"""

"""Optimal planning for PDDL files. A problem passes through these files in turn:

reader, formulas         text to a `Problem`
grounding, joins         the actions that could ever be done, and that matter to the goal
adl                      the same for disjunctions, quantifiers and conditional effects
mutexes, variables       facts that are never true together, and the state variables they form
spaces                   the goals that regression can reach, in the problem and in its dual
patterns, flaws          which few variables to look at together
projections, partitions  distances seen through those, with costs shared so that they add up
estimates, refinement    the best of those partitions, and better ones for a search under way
attempt                  search and better estimates, in turn
guided, stubborn         that search in a space, and the orders that it can skip
solver                   the race between the two spaces
"""

from tickwork.planning.pddl.solver import Solution, solve, solve_files
from tickwork.planning.search.astar import Result

__all__ = ["Result", "Solution", "solve", "solve_files"]

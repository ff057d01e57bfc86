"""DOMAIN PROBLEM SEARCH HEURISTIC: print the seconds that pyperplan takes, and the cost."""

import json
import sys
import time

from pyperplan.planner import HEURISTICS, SEARCHES, search_plan

if __name__ == "__main__":
    domain, problem, search, heuristic = sys.argv[1:]
    guide = HEURISTICS[heuristic] if search == "astar" else None
    start = time.perf_counter()
    plan = search_plan(domain, problem, SEARCHES[search], guide)
    print(json.dumps([time.perf_counter() - start, len(plan)]))

"""Why there is no plan, in the slow planner's own terms, for an observer to read off its agenda."""

from tickwork.core.containers.vector import append
from tickwork.core.kernel import kernel
from tickwork.planning.fol.estimates import estimate, sort_wants, work_out_demand
from tickwork.planning.fol.plan import cut_off_sites, fol_plan
from tickwork.planning.fol.simulate import imagine, start_over, take_as_counted, wake
from tickwork.planning.fol.state import HOPELESS
from tickwork.planning.fol.subgoals import has_more_to_regress, regress_next
from tickwork.planning.outlines import Literals
from tickwork.planning.planner import Planner
from tickwork.planning.routing.routes import NO_ROUTE, begin_sweep, next_place
from tickwork.planning.search.solve import Result

MOST_PLACES = 5000


@kernel
def diagnose(planner: Planner, goal: Literals) -> int:
    """Think a goal through, and return the result.

    If that is EXHAUSTED, the agenda is left with its estimates for the mind's real state, and
    `planner.sites` with the nearest places that the mind can walk to.
    """
    fuel, agenda = planner.prover.fuel, planner.chain.agenda
    result = fol_plan(planner, goal)
    if result != Result.EXHAUSTED:
        return result
    planner.prover.fuel = fuel
    imagine(planner)
    take_as_counted(planner, goal)
    start_over(planner)
    while has_more_to_regress(planner):
        regress_next(planner)
    if _seems_possible(planner):
        # The search has shown that no gate which could be opened is of any help.
        agenda.bends_map = False
        cut_off_sites(planner)
        _seems_possible(planner)
    planner.sites.count = 0
    begin_sweep(planner, planner.here)
    place = next_place(planner)[0]
    while place != NO_ROUTE and planner.sites.count < MOST_PLACES:
        append(planner.sites, place)
        place = next_place(planner)[0]
    wake(planner)
    return result


@kernel
def _seems_possible(planner: Planner) -> bool:
    guess = estimate(planner)
    sort_wants(planner)
    return work_out_demand(planner, True) and guess < HOPELESS

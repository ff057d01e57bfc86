"""Level 7: whose fault it was. Nothing in the evidence picks a winner, so a program does."""

from tickwork.core import limits
from tickwork.core.kernel import kernel
from tickwork.core.terms import (
    DENIED,
    NO_FACT,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    count_in,
    with_argument,
    with_count,
)
from tickwork.core.vector import append
from tickwork.logic.knowledge import FRESH, find
from tickwork.logic.lisp import (
    NIL,
    Status,
    answer,
    argument,
    box,
    cons,
    give,
    pending,
    run,
    start,
    truth,
)
from tickwork.logic.prover import Proof
from tickwork.minds.beliefs import believe, confidence_in, consider, set_confidence
from tickwork.minds.goals import shelve
from tickwork.minds.head import Happening, Head, log, temperament_of, trait, urge_of
from tickwork.minds.primitives import (
    Call,
    Label,
    Verdict,
    answer_about_link,
    link_in,
    literal_in,
    report_fault,
    standing_of,
    verdict_on,
)
from tickwork.minds.state import NO_LINK, Mind
from tickwork.minds.traits import NONE, UNIT, Trait
from tickwork.minds.views import is_in_view

STRIKES = 3
"""So many failures in a row, with nothing to blame, shelve a goal."""


@kernel
def attribute(head: Head, mind: Mind) -> None:
    """Be surprised that the expectation in `head.lineage` has failed, and draw the consequences."""
    failed = head.lineage.cells[0]
    head.surprised = True
    log(head, mind.id, Happening.SURPRISE, failed.predicted, 0, 0)
    if failed.belief == NO_FACT:
        log(head, mind.id, Happening.BLAME, failed.predicted, Verdict.WORLD, NONE)
    else:
        _blame(head, mind, failed.belief, _run_policy(head, mind, failed.predicted))
        _deny(head, mind, failed.belief)
    if failed.need != NONE:
        urge = urge_of(head, failed.need)
        urge.failures = urge.failures + 1 if failed.belief == NO_FACT else 0
        if urge.failures >= STRIKES and urge.woke:
            shelve(head, mind, failed.need)
        urge.failures %= STRIKES


@kernel
def _run_policy(head: Head, mind: Mind, predicted: int) -> int:
    """The link that the mind's policy blames, or NONE. A policy that fails blames nobody."""
    machine, entry = head.machine, temperament_of(head, mind).policy
    start(machine, entry)
    support = NIL
    for at in range(head.lineage.count - 1, -1, -1):
        if head.lineage.cells[at].rule != NO_LINK:
            support = cons(machine, box(machine, Label.LINK, at), support)
    give(machine, support)
    give(machine, box(machine, Label.LITERAL, predicted))
    fuel = limits.POLICY_FUEL
    while True:
        status = run(machine, fuel)
        fuel -= machine.fuel_used
        if status != Status.CALL:
            break
        literal = literal_in(head, argument(machine, 0))
        if pending(machine) == Call.BELIEVES and literal != NO_FACT:
            answer(machine, truth(consider(head, literal) == Proof.PROVED))
        else:
            answer_about_link(head, mind)
    if status == Status.DONE:
        return link_in(head, machine.value)
    is_fault = status == Status.FAULT
    report_fault(
        head, mind, machine.fault if is_fault else NONE, machine.site if is_fault else entry
    )
    return NONE


@kernel
def _blame(head: Head, mind: Mind, belief: int, at: int) -> None:
    link = head.lineage.cells[max(at, 0)]
    verdict = Verdict.WORLD if at == NONE else verdict_on(head, link)
    topic, culprit = standing_of(link)
    log(head, mind.id, Happening.BLAME, belief, verdict, culprit)
    if verdict != Verdict.WORLD:
        doubted = confidence_in(head, mind, topic, culprit) * trait(head, mind, Trait.DOUBT) // UNIT
        set_confidence(head, mind, topic, culprit, doubted)
    if verdict == Verdict.INFORMANT:
        layout = head.knowledge.layouts[BuiltIn.BETRAYED]
        betrayal = with_argument(layout, BuiltIn.BETRAYED << PREDICATE_SHIFT, 0, culprit)
        believe(head, mind, betrayal, SELF, head.minds.tick)
        append(head.news, betrayal)


@kernel
def _deny(head: Head, mind: Mind, belief: int) -> None:
    """Unless what is in view has settled the matter already."""
    at = find(head.knowledge.own, belief)
    is_settled = head.knowledge.own[at].tick >= FRESH if at >= 0 else is_in_view(head, belief)
    if not is_settled:
        fewer = count_in(belief) - (not belief & DENIED)
        believe(head, mind, with_count(belief, fewer), SELF, head.minds.tick)

"""Level 7: whose fault it was. Nothing in the evidence picks a winner, so a program does."""

from tickwork.core import limits
from tickwork.core.containers.vector import append
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    NO_FACT,
    PREDICATE_SHIFT,
    SELF,
    BuiltIn,
    count_in,
    with_argument,
    with_count,
)
from tickwork.logic.knowledge import FRESH, own_assertion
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
from tickwork.logic.values import ValueRequest, is_attribute, is_condition, request
from tickwork.minds.beliefs.store import believe, confidence_in, consider, set_confidence
from tickwork.minds.beliefs.views import is_in_view
from tickwork.minds.context import EventKind, MindContext, log, need_state_of, temperament_of, trait
from tickwork.minds.goals.goals import shelve
from tickwork.minds.learning.let_downs import note_let_down
from tickwork.minds.state import NO_LINK, Mind
from tickwork.minds.thinking.primitives import (
    Call,
    Opaque,
    Verdict,
    answer_about_link,
    link_in,
    literal_in,
    report_fault,
    standing_of,
    verdict_on,
)
from tickwork.minds.traits import NONE, UNIT, Trait

STRIKES = 3
"""So many failures in a row, with nothing to blame, shelve a goal."""


@kernel
def attribute(context: MindContext, mind: Mind) -> None:
    """Be surprised that the expectation in `context.lineage` has failed, and lay the blame."""
    failed = context.lineage.cells[0]
    context.surprised = True
    log(context, mind.id, EventKind.SURPRISE, failed.predicted, 0, 0)
    is_explained = False
    if failed.belief == NO_FACT:
        log(context, mind.id, EventKind.BLAME, failed.predicted, Verdict.WORLD, NONE)
    else:
        _blame(context, mind, failed.belief, _run_policy(context, mind, failed.predicted))
        is_explained = _deny(context, mind, failed.belief)
    if failed.need != NONE:
        note_let_down(context, mind, failed)
        need_state = need_state_of(context, failed.need)
        need_state.failures = 0 if is_explained else need_state.failures + 1
        if need_state.failures >= STRIKES and need_state.woke:
            shelve(context, mind, failed.need, NONE)
        need_state.failures %= STRIKES


@kernel
def _run_policy(context: MindContext, mind: Mind, predicted: int) -> int:
    """The link that the mind's policy blames, or NONE. A policy that fails blames nobody."""
    machine, entry = context.machine, temperament_of(context, mind).policy
    start(machine, entry)
    support = NIL
    for at in range(context.lineage.count - 1, -1, -1):
        if context.lineage.cells[at].rule != NO_LINK:
            support = cons(machine, box(machine, Opaque.LINK, at), support)
    give(machine, support)
    give(machine, box(machine, Opaque.LITERAL, predicted))
    fuel = limits.POLICY_FUEL
    while True:
        status = run(machine, fuel)
        fuel -= machine.fuel_used
        if status != Status.CALL:
            break
        literal = literal_in(context, argument(machine, 0))
        if pending(machine) == Call.BELIEVES and literal != NO_FACT:
            answer(machine, truth(consider(context, literal) == Proof.PROVED))
        else:
            answer_about_link(context, mind)
    if status == Status.DONE:
        return link_in(context, machine.value)
    is_fault = status == Status.FAULT
    report_fault(
        context, mind, machine.fault if is_fault else NONE, machine.site if is_fault else entry
    )
    return NONE


@kernel
def _blame(context: MindContext, mind: Mind, belief: int, at: int) -> None:
    link = context.lineage.cells[max(at, 0)]
    verdict = Verdict.WORLD if at == NONE else verdict_on(context, link)
    topic, culprit = standing_of(link)
    log(context, mind.id, EventKind.BLAME, belief, verdict, culprit)
    if verdict != Verdict.WORLD:
        doubted = (
            confidence_in(context, mind, topic, culprit) * trait(context, mind, Trait.DOUBT) // UNIT
        )
        set_confidence(context, mind, topic, culprit, doubted)
    if verdict == Verdict.INFORMANT:
        layout = context.knowledge.layouts[BuiltIn.BETRAYED]
        betrayal = with_argument(layout, BuiltIn.BETRAYED << PREDICATE_SHIFT, 0, culprit)
        believe(context, mind, betrayal, SELF, context.minds.tick)
        append(context.news, betrayal)


@kernel
def _deny(context: MindContext, mind: Mind, belief: int) -> bool:
    """Unless what is in view has settled the matter already. A value is forgotten instead.

    Returns whether the belief is gone. A value that is common knowledge cannot go.
    """
    if is_attribute(context.knowledge, belief):
        return request(context.knowledge, ValueRequest.FORGET, belief) != 0
    if is_condition(context.knowledge, belief) and consider(context, belief) != Proof.PROVED:
        return True
    said = own_assertion(context.knowledge, belief)
    is_settled = said[0].tick == FRESH if len(said) else is_in_view(context, belief)
    if not is_settled:
        fewer = count_in(belief) - (not belief & DENIED)
        believe(context, mind, with_count(belief, fewer), SELF, context.minds.tick)
    return True

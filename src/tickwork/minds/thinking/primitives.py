"""What a mind's Lisp can ask. It reads beliefs, and has no way to the world."""

from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import Code, kernel
from tickwork.core.notation.terms import (
    AGENT,
    FIRST_AGENT,
    INDEX_BITS,
    NO_FACT,
    NUMBER,
    PREDICATE_SHIFT,
    BuiltIn,
    fits,
    predicate_of,
    with_argument,
)
from tickwork.logic.knowledge import FRESH, Note
from tickwork.logic.lisp import (
    NIL,
    Tag,
    answer,
    argument,
    box,
    first,
    integer,
    is_box,
    payload,
    pending,
    refuse,
    rest,
    tag_of,
    truth,
    unbox,
)
from tickwork.logic.values import is_condition
from tickwork.minds.beliefs.store import confidence_in, where
from tickwork.minds.context import EventKind, MindContext, log
from tickwork.minds.state import Expectation, Mind
from tickwork.minds.traits import BODY, NONE


class Call(Code):
    RECALL = 0
    GOAP_PLAN = 1
    FOL_PLAN = 2
    BELIEVES = 3
    IS_RULE = 4
    IS_INFORMANT = 5
    IS_SENSE = 6
    AGE = 7
    STRENGTH = 8
    CLAIM = 9
    PLAN_COST = 10
    NO_PLAN = 11
    NO_FRAME = 12
    NO_FUEL = 13
    GOOD_ENOUGH = 14
    BEST_PLAN = 15


_SIGNATURES = {
    Call.RECALL: ("recall", 1),
    Call.GOAP_PLAN: ("goap-plan", 1),
    Call.FOL_PLAN: ("fol-plan", 1),
    Call.BELIEVES: ("believes?", 1),
    Call.IS_RULE: ("rule?", 1),
    Call.IS_INFORMANT: ("informant?", 1),
    Call.IS_SENSE: ("sense?", 1),
    Call.AGE: ("age", 1),
    Call.STRENGTH: ("strength", 1),
    Call.CLAIM: ("claim", 1),
    Call.PLAN_COST: ("plan-cost", 1),
    Call.NO_PLAN: ("no-plan?", 0),
    Call.NO_FRAME: ("no-frame?", 0),
    Call.NO_FUEL: ("no-fuel?", 0),
    Call.GOOD_ENOUGH: ("good-enough", 1),
    Call.BEST_PLAN: ("best-plan", 0),
}
PRIMITIVES = dict(_SIGNATURES[call] for call in sorted(Call))
"""The arity of each, by name. Lisp numbers them in this order."""


class Opaque(Code):
    """The kinds of value that Lisp can hold but not look into."""

    LITERAL = 0
    LINK = 1
    PLAN = 2


class Verdict(Code):
    WORLD = 0
    RULE = 1
    INFORMANT = 2
    SENSE = 3


MEANS_PREDICATE = 3


@kernel(inline=True)
def is_search(call: int) -> bool:
    """Whether a call costs fuel of its own, and may take more than one slice."""
    is_planner = call == Call.RECALL or call == Call.GOAP_PLAN or call == Call.FOL_PLAN
    return is_planner or call == Call.BELIEVES


@kernel(inline=True)
def asks_outcome(call: int) -> bool:
    return call == Call.NO_PLAN or call == Call.NO_FRAME or call == Call.NO_FUEL


@kernel
def verdict_on(context: MindContext, link: Expectation) -> int:
    """What blaming a link would mean. Oneself, one's body and common knowledge are blameless."""
    if link.rule >= 0:
        return Verdict.WORLD if is_condition(context.knowledge, link.link) else Verdict.RULE
    if link.source >= AGENT:
        return Verdict.INFORMANT if link.source >= FIRST_AGENT else Verdict.WORLD
    return Verdict.WORLD if link.source == context.traits.sense_names[BODY] else Verdict.SENSE


@kernel(inline=True)
def link_in(context: MindContext, value: int) -> int:
    """The position in `context.lineage` of a value that is a link, or NONE."""
    at = unbox(context.machine, value) if is_box(context.machine, value, Opaque.LINK) else NONE
    return at if 0 <= at < context.lineage.count else NONE


@kernel
def literal_in(context: MindContext, value: int) -> int:
    """A value as a literal, or NO_FACT. A quoted list such as `'(at fish cave)` is read as one."""
    machine, layouts = context.machine, context.knowledge.layouts
    if is_box(machine, value, Opaque.LITERAL):
        literal = unbox(machine, value)
        is_whole = 0 <= predicate_of(literal) < len(layouts)
        return literal if is_whole and where(context, literal) < context.traits.nowhere else NO_FACT
    if (
        tag_of(value) != Tag.PAIR
        or _meaning(context, first(machine, value), MEANS_PREDICATE) == NONE
    ):
        return NO_FACT
    predicate, value = (
        _meaning(context, first(machine, value), MEANS_PREDICATE),
        rest(machine, value),
    )
    if predicate == BuiltIn.AT_THING and tag_of(value) == Tag.PAIR:
        is_agent = _meaning(context, first(machine, value), AGENT >> INDEX_BITS) != NONE
        predicate = BuiltIn.AT_AGENT if is_agent else predicate
    layout, literal = layouts[predicate], predicate << PREDICATE_SHIFT
    for position in range(layout.arity):
        atom, tag = NUMBER + 1, layout.tags[position]
        if tag_of(value) == Tag.PAIR:
            item, value = first(machine, value), rest(machine, value)
            atom = (
                NUMBER + payload(item)
                if tag == NUMBER
                else _meaning(context, item, tag >> INDEX_BITS)
            )
        if not fits(layout, position, atom):
            return NO_FACT
        literal = with_argument(layout, literal, position, atom)
    return literal if value == NIL else NO_FACT


@kernel(inline=True)
def _meaning(context: MindContext, value: int, column: int) -> int:
    is_known = tag_of(value) == Tag.SYMBOL and 0 <= payload(value) < len(context.traits.meanings)
    return context.traits.meanings[payload(value), column] if is_known else NONE


@kernel
def answer_about_link(context: MindContext, mind: Mind) -> None:
    machine = context.machine
    call = pending(machine)
    given = NIL if asks_outcome(call) or call == Call.BEST_PLAN else argument(machine, 0)
    at = link_in(context, given)
    if at == NONE:
        refuse(machine, given)
        return
    link = context.lineage.cells[at]
    if call == Call.IS_RULE:
        answer(machine, truth(verdict_on(context, link) == Verdict.RULE))
    elif call == Call.IS_INFORMANT:
        answer(machine, truth(verdict_on(context, link) == Verdict.INFORMANT))
    elif call == Call.IS_SENSE:
        answer(machine, truth(verdict_on(context, link) == Verdict.SENSE))
    elif call == Call.AGE:
        answer(machine, integer(0 if link.tick >= FRESH else context.minds.tick - link.tick))
    elif call == Call.STRENGTH:
        topic, index = standing_of(link)
        answer(machine, integer(confidence_in(context, mind, topic, index)))
    elif call == Call.CLAIM:
        answer(machine, box(machine, Opaque.LITERAL, link.link))
    else:
        refuse(machine, given)


@kernel(inline=True)
def standing_of(link: Expectation) -> tuple[int, int]:
    """The note that says how far a link is relied on."""
    return (
        (Note.RULE, as_int64(link.rule)) if link.rule >= 0 else (Note.TRUST, as_int64(link.source))
    )


@kernel
def report_fault(context: MindContext, mind: Mind, fault: int, site: int) -> None:
    """A program has failed, or with a fault of NONE has run out of fuel."""
    log(context, mind.id, EventKind.FAULT, fault, site, 0)
    context.journal.faulty, context.journal.fault = site + 1, fault

"""What a mind's Lisp can ask. It reads beliefs, and has no way to the world."""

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
    """In the order of `PRIMITIVES`. Those before IS_RULE are metered."""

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


PRIMITIVES = dict.fromkeys(
    (
        *("recall", "goap-plan", "fol-plan", "believes?"),
        *("rule?", "informant?", "sense?", "age", "strength", "claim", "plan-cost"),
    ),
    1,
)


class Label(Code):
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
    """The position in `head.lineage` of a value that is a link, or NONE."""
    at = unbox(context.machine, value) if is_box(context.machine, value, Label.LINK) else NONE
    return at if 0 <= at < context.lineage.count else NONE


@kernel
def literal_in(context: MindContext, value: int) -> int:
    """A value as a literal, or NO_FACT. A quoted list such as `'(at fish cave)` is read as one."""
    machine, layouts = context.machine, context.knowledge.layouts
    if is_box(machine, value, Label.LITERAL):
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
    call, at = pending(machine), link_in(context, argument(machine, 0))
    if at == NONE or not Call.IS_RULE <= call <= Call.CLAIM:
        refuse(machine, argument(machine, 0))
        return
    link = context.lineage.cells[at]
    if call <= Call.IS_SENSE:
        answer(machine, truth(verdict_on(context, link) == Verdict.RULE + call - Call.IS_RULE))
    elif call == Call.AGE:
        answer(machine, integer(0 if link.tick >= FRESH else context.minds.tick - link.tick))
    elif call == Call.STRENGTH:
        topic, index = standing_of(link)
        answer(machine, integer(confidence_in(context, mind, topic, index)))
    else:
        answer(machine, box(machine, Label.LITERAL, link.link))


@kernel(inline=True)
def standing_of(link: Expectation) -> tuple[int, int]:
    """The note that says how far a link is relied on."""
    return (Note.RULE, link.rule + 0) if link.rule >= 0 else (Note.TRUST, link.source + 0)


@kernel
def report_fault(context: MindContext, mind: Mind, fault: int, site: int) -> None:
    """A program has failed, or with a fault of NONE has run out of fuel."""
    log(context, mind.id, EventKind.FAULT, fault, site, 0)
    context.journal.faulty, context.journal.fault = site + 1, fault

"""What a planner asks about the mind: what it believes, and what it could change."""

import numpy as np

from tickwork.core.containers.vector import append, live, reserve
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import Code, feature_test, kernel
from tickwork.core.limits import ARITY
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    Pattern,
    count_in,
    count_mask,
    predicate_of,
    subject_of,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.logic.clauses import EQUAL
from tickwork.logic.knowledge import (
    FRESH,
    HALF,
    Assertion,
    common_for,
    count_stated,
    first_from,
    is_held,
    own_assertion,
    testimony,
)
from tickwork.logic.prover import Proof, instances, prove
from tickwork.logic.rules import NONE, body_of, derives, head_of, last_rule, rule_strength
from tickwork.logic.spelling import list_recorded
from tickwork.logic.values import Nature, has_evaluator, is_spatial, nature_of, value_of
from tickwork.planning.count_effects import UNLIMITED, CountEffect
from tickwork.planning.outlines import (
    Atoms,
    Literals,
    field_of,
    holdings,
    is_position,
    outline_of,
    place_in,
    places_blank,
    unify_subject,
)
from tickwork.planning.planner import Planner, holds_schema, layouts_of, spend, unbound
from tickwork.planning.schemas import Changer, changers_of

CROWD = 256
"""Of more commonly known facts than this, it is quicker to ask place by place than to list them."""


class Derivation(Code):
    """What the rules that a mind holds for a predicate are like. They combine as bits."""

    VOLATILE = 1
    """What they conclude depends on something that the mind can change."""
    OPEN = 2
    """They conclude things of objects that no fact names, so their conclusions cannot be listed."""
    NUMERIC = 4
    """What they conclude depends on a comparison."""


@feature_test("rules", "numbers")
def is_derived(planner: Planner, literal: int) -> bool:
    return derives(planner.prover.rules, predicate_of(literal))


@kernel(inline=True)
def count_said(literal: int) -> int:
    return 0 if literal & DENIED else count_in(literal)


@kernel
def count_believed(planner: Planner, subject: int) -> int:
    """How many there are said to be, rules aside."""
    count = count_stated(planner.prover.knowledge, subject)
    if count == MOST_COUNT and has_evaluator(planner.prover.knowledge):
        return int(value_of(planner.prover.knowledge, subject_of(subject)))
    return count


@kernel
def lasts(planner: Planner, stock: int, is_required: bool) -> bool:
    """Whether the mind has no count of a stock: at most, it was born knowing that there is some.

    One that it knows nothing of, yet a step requires, can only be what the plan itself puts there.
    """
    said = testimony(planner.prover.knowledge, stock)
    if len(said) == 0:
        return not is_required or is_derived(planner, stock)
    return said[0].tick <= 0 and count_said(said[0].literal) == 1


@kernel
def believes(planner: Planner, literal: int) -> bool:
    if is_derived(planner, literal):
        proof = prove(planner.prover, literal)
        planner.out_of_fuel |= proof == Proof.OUT_OF_FUEL
        return proof == Proof.PROVED
    spend(planner, 1)
    count = count_stated(planner.prover.knowledge, literal)
    return (count >= count_in(literal)) != (literal & DENIED)


@kernel
def meets(planner: Planner, effect: CountEffect) -> bool:
    """Whether the mind believes what an effect needs."""
    if is_position(layouts_of(planner), effect.subject):
        return (
            effect.least
            <= (place_in(layouts_of(planner), effect.subject) == planner.here)
            <= effect.most
        )
    if effect.least > 0 and not believes(planner, with_count(effect.subject, effect.least)):
        return False
    too_many = with_count(effect.subject, effect.most + 1)
    return effect.most == UNLIMITED or believes(planner, too_many | DENIED)


@kernel(inline=True)
def _span(layer: Array[Assertion], literal: int, blank: int) -> Array[Assertion]:
    """The run of assertions within which every instance of an outline lies."""
    if len(layer) == 0:
        return layer
    low = blank | count_mask(literal) | DENIED
    low |= low >> 1 | low >> 2 | low >> 3
    low |= low >> 4 | low >> 8 | low >> 12
    low |= low >> 16 | low >> 32 | low >> 48
    start = first_from(layer, literal & ~low)
    return window(layer, start, first_from(layer, literal | low) - start)


@kernel
def is_crowded(planner: Planner, literal: int, blank: int) -> bool:
    common = planner.prover.knowledge.common
    if is_spatial(planner.prover.knowledge, literal):
        layout = layouts_of(planner)[predicate_of(literal)]
        is_open = blank == field_of(layout, 0) | field_of(layout, 1)
        return is_open and len(planner.library.atlas.styles) ** 2 > CROWD
    return len(common) > CROWD and len(_span(common, literal, blank)) > CROWD


@kernel
def is_common(planner: Planner, literal: int, blank: int) -> bool:
    """Whether common knowledge may have anything to say about an outline. News does not count."""
    said = _span(planner.prover.knowledge.common, literal, blank)
    return len(said) > 0 and said[0].tick < FRESH


@kernel(inline=True)
def list_said(planner: Planner, literal: int, blank: int) -> Literals:
    """The instances of an outline that are believed without any rule. It costs no fuel."""
    return _list_said(planner, literal, blank, UNLIMITED)


@kernel
def _list_said(planner: Planner, literal: int, blank: int, enough: int) -> Literals:
    knowledge, found = planner.prover.knowledge, planner.found
    own = _span(knowledge.own, literal, blank)
    common = _span(common_for(knowledge, predicate_of(literal)), literal, blank)
    list_recorded(knowledge, literal, blank, found)
    recorded = count = found.count
    reserve(found, len(own) + len(common) + 1)
    counts = count_mask(literal)
    fixed, wanted, least = ~(blank | counts), literal & ~(DENIED | blank | counts), literal & counts
    for said in own:
        # Which are instances is anybody's guess, so each is written and then counted or not.
        is_instance = (said.literal & fixed == wanted) & (said.literal & counts >= least)
        found.cells[count] = said.literal
        count += is_instance & is_held(knowledge, said)
        if recorded:
            _sink_last(window(found.cells, 0, count))
        if count >= enough:
            break
    for said in common:
        if count < enough and said.literal & fixed == wanted and said.literal & counts >= least:
            mine = own_assertion(knowledge, said.literal)
            found.cells[count] = said.literal
            count += not (len(mine) and is_held(knowledge, mine[0]))
    found.count = count
    return live(found)


@kernel(inline=True)
def _sink_last(literals: Literals) -> None:
    """Put the last in its place among the rest, which ascend."""
    at = len(literals) - 1
    while at > 0 and literals[at - 1] > literals[at]:
        literals[at - 1], literals[at] = literals[at], literals[at - 1]
        at -= 1


@kernel
def is_any_said(planner: Planner, literal: int, blank: int) -> bool:
    """Errs toward yes where there are too many facts to look through."""
    return is_crowded(planner, literal, blank) or len(_list_said(planner, literal, blank, 1)) > 0


@kernel
def list_believed(planner: Planner, pattern: Pattern, bindings: Array[np.int32]) -> Literals:
    """The believed instances of a pattern. Their counts may be above the pattern's."""
    literal, blank = outline_of(layouts_of(planner), pattern, bindings)
    if not is_derived(planner, literal):
        return pay_to_list_said(planner, literal, blank)
    planner.found.count = 0
    proof = instances(planner.prover, pattern, bindings, planner.found)
    planner.out_of_fuel |= proof == Proof.OUT_OF_FUEL
    return live(planner.found)


@kernel(inline=True)
def pay_to_list_said(planner: Planner, literal: int, blank: int) -> Literals:
    said = list_said(planner, literal, blank)
    spend(planner, 1 + len(said) // 16)
    return said


@kernel
def load_of(planner: Planner) -> int:
    """How much the mind believes that it carries."""
    held, blank = holdings(layouts_of(planner))
    load = 0
    for said in list_said(planner, held, blank):
        load += count_in(said)
    return load


@kernel
def serves(planner: Planner, changer: Changer, literal: int, blank: int) -> bool:
    """Whether the mind holds the changer's schema and it fits. Leaves `planner.bindings` bound."""
    pattern = planner.library.patterns.cells[changer.pattern]
    layout, bindings = layouts_of(planner)[pattern.predicate], unbound(planner, ARITY)
    for position in range(planner.library.actions.cells[changer.action].arity, ARITY):
        bindings[position] = 0
    is_match = unify_subject(layout, pattern, literal, blank, bindings)
    return is_match and holds_schema(planner, changer.action)


@kernel
def concludes(planner: Planner, rule: int, literal: int, blank: int) -> bool:
    """Like `serves`, for a rule of the outline's predicate."""
    rules = planner.prover.rules
    head, bindings = head_of(rules, rule), unbound(planner, rules.rules.cells[rule].slots)
    is_match = unify_subject(layouts_of(planner)[head.predicate], head, literal, blank, bindings)
    return is_match and rule_strength(rules, planner.prover.knowledge, rule) > HALF


@kernel
def can_effect(planner: Planner, literal: int, blank: int) -> bool:
    """Whether travel, or some schema of the mind's, directly makes an instance true."""
    if is_position(layouts_of(planner), literal & ~blank):
        return True
    for changer in changers_of(planner.library, literal, blank):
        if serves(planner, changer, literal, blank):
            return True
    return False


@kernel(inline=True)
def can_jump(planner: Planner) -> bool:
    """Whether some schema may put the mind somewhere without a walk."""
    return len(changers_of(planner.library, 0, places_blank(layouts_of(planner)))) > 0


@feature_test("rules", "numbers")
def is_volatile(planner: Planner, literal: int) -> bool:
    return is_derived(planner, literal) and derivation(planner, literal) & Derivation.VOLATILE != 0


@kernel(inline=True)
def is_numeric(planner: Planner, literal: int) -> bool:
    return is_derived(planner, literal) and derivation(planner, literal) & Derivation.NUMERIC != 0


@kernel(inline=True)
def is_given(planner: Planner, literal: int, blank: int) -> bool:
    """Whether no instance can ever be true that is not believed now."""
    return not (can_effect(planner, literal, blank) or is_volatile(planner, literal))


@kernel
def derivation(planner: Planner, literal: int) -> int:
    """Look over the held rules for a literal's predicate, and those that they lean on."""
    rules, predicates = planner.prover.rules, planner.predicates
    traits = predicates.count = done = 0
    append(predicates, predicate_of(literal))
    while done < predicates.count:
        rule = last_rule(rules, predicates.cells[done])
        if nature_of(planner.prover.knowledge, predicates.cells[done]) == Nature.COMPUTED:
            traits |= Derivation.VOLATILE | Derivation.OPEN | Derivation.NUMERIC
        done += 1
        while rule != NONE:
            if rule_strength(rules, planner.prover.knowledge, rule) > HALF:
                traits |= _traits_of(planner, rule)
            rule = rules.rules.cells[rule].earlier
    return traits


@kernel
def _traits_of(planner: Planner, rule: int) -> int:
    rules, traits = planner.prover.rules, 0
    slots, bound = rules.rules.cells[rule].slots, 0
    for goal in body_of(rules, rule):
        if goal.predicate == EQUAL:
            continue
        literal, blank = outline_of(layouts_of(planner), goal, unbound(planner, slots))
        if can_effect(planner, literal, blank) or can_effect(planner, literal ^ DENIED, blank):
            traits |= Derivation.VOLATILE
        if index_of(live(planner.predicates), goal.predicate) < 0:
            append(planner.predicates, goal.predicate)
        bound |= 0 if goal.negated else variables_in(goal.arguments)
    return traits | (
        Derivation.OPEN if variables_in(head_of(rules, rule).arguments) & ~bound else 0
    )


@kernel
def variables_in(arguments: Atoms) -> int:
    """The slots among some arguments, as bits."""
    slots = 0
    for argument in arguments:
        slots |= 1 << min(~argument, 62) if argument < 0 else 0
    return slots


@kernel
def index_of(values: Atoms, value: int) -> int:
    """Where a value first stands, or -1."""
    for index in range(len(values)):
        if values[index] == value:
            return index
    return -1

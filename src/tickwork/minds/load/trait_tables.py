"""From the options of `kind`, `agent` and `agents` to the personality tables."""

import functools
import itertools
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, items_of, pairs, words_in
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Scope, Term, Vocabulary, patterns
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import (
    AGENT,
    NO_FACT,
    NUMBER,
    PREDICATE_SHIFT,
    SELF,
    Pattern,
    is_declared,
)
from tickwork.core.substrate import Stage
from tickwork.language import tree
from tickwork.language.functions import call, exactly
from tickwork.language.reader import FUNCTIONS
from tickwork.minds.acting.reactions import CHANNEL, LORE, OPEN, SAID
from tickwork.minds.load.conditions import BeliefReader, BelievedCondition
from tickwork.minds.load.own_name import as_self
from tickwork.minds.load.parse import NeedForm, ReactionForm, Repertoire, WrittenStep
from tickwork.minds.load.variable_sorts import written
from tickwork.minds.thinking.deliberation import DELIBERATE
from tickwork.minds.traits import (
    ASK,
    NEVER,
    NONE,
    READS_BITS,
    TELL,
    UNIT,
    Answers,
    Commitment,
    Need,
    NeedTrait,
    PatternRun,
    Reaction,
    Temperament,
    Traits,
    TraitValue,
)
from tickwork.minds.values.state import STATED
from tickwork.planning.formulas import NO_FORMULA, Formula
from tickwork.planning.planner import UNLIMITED
from tickwork.planning.schemas import Step

T = TypeVar("T")


class Scale(NamedTuple):
    """What a number may be, what it is when left out, and what it is multiplied by."""

    default: int
    low: int
    high: int
    unit: int = 1
    is_live: bool = False
    """Whether it may be worked out from beliefs, and so change."""


_LONG = limits.TICKS // 4

TRAITS = {
    "pace": Scale(1, 1, limits.PACE, is_live=True),
    "hysteresis": Scale(UNIT // 4, 0, 10, UNIT),
    "reach": Scale(2, 0, 1000),
    "frame-bits": Scale(64, 0, 4096),
    "memory": Scale(NEVER, 1, _LONG),
    "patience": Scale(256, 0, _LONG),
    "retry": Scale(64, 1, _LONG),
    "leaks-at": Scale(UNIT * 6 // 10, 0, 1000, UNIT),
    "doubt": Scale(UNIT // 2, 0, 1, UNIT),
    "trust": Scale(UNIT, 0, 1, UNIT),
    "compiles-above": Scale(0, -(10**6), 10**6),
    "window": Scale(8, 1, 10_000),
    "defers": Scale(100, 1, _LONG),
}
"""In the order of `Trait`."""

_NEED_TRAITS = {
    "start": Scale(0, 0, 1, UNIT),
    "rises": Scale(UNIT // 100, 0, 1, UNIT, is_live=True),
    "wakes": Scale(UNIT // 2, 0, 1, UNIT),
    "deadline": Scale(0, 1, _LONG),
}
_WEIGHT = Scale(UNIT, 0, 100, UNIT, is_live=True)

_COMMITMENTS = {
    name.lower().replace("_", "-"): code for name, code in Commitment.__members__.items()
}
_ANSWERS = {name.lower(): code for name, code in Answers.__members__.items()}

_HOP = {"?to": "place"}

MINDFUL = ("needs", "senses", "reactions", "idle", "actions")
OPTIONS = (
    *MINDFUL,
    *TRAITS,
    "route-cost",
    *("weights", "rules", "commitment", "blame", "answers", "deliberate", "learns", "leaks"),
    "conceals",
)


class Profile(NamedTuple):
    """The options that make one temperament, and the agents to which its data columns belong."""

    options: Mapping[str, Node]
    carries: int | None
    agents: range = range(0)
    name: int | None = None
    """The atom of its only agent, if forms may mention that."""


class TraitTables:
    """Gathers temperaments, and then gives their tables."""

    def __init__(self, stage: Stage, repertoire: Repertoire) -> None:
        self._stage, self._repertoire = stage, repertoire
        self._patterns: list[Any] = [np.zeros(0, Pattern)]
        self._pattern_count = 0
        self._conditions: list[tuple[int, ...]] = []
        self._scripts: list[tuple[Any, ...]] = []
        self._columns: list[Any] = [np.zeros(0, np.int64)]
        self._rows: list[tuple[Any, ...]] = []
        self._values: list[list[tuple[int, ...]]] = []
        self._need_values: list[list[list[tuple[int, ...]]]] = []
        self._installed: list[list[int]] = []
        self._concealed: list[list[Any]] = []
        self._orders: dict[str, dict[str, int]] = {}
        self._programs: dict[Node, int] = {}
        self._formulas: dict[int, Formula] = {}
        self.route_costs: list[int] = []
        self.reads: list[set[int]] = []
        """By temperament, the predicates that its forms mention."""
        self._deliberate = read_one(DELIBERATE)
        self._needs = {name: self._need(need) for name, need in repertoire.needs.items()}
        self._reactions = [self._reaction(each) for each in repertoire.reactions.values()]
        self._own_needs: list[list[tuple[Any, ...]]] = []
        self.needs: list[dict[str, NeedForm]] = []
        """By temperament, each as its minds understand it."""

    def chosen(self, profile: Profile, option: str, known: Mapping[str, T]) -> list[int]:
        """The positions among those known of the names that an option lists, ascending."""
        if option not in self._orders:
            self._orders[option] = {name: at for at, name in enumerate(known)}
        order, node, found = self._orders[option], profile.options.get(option), set()
        for name in node.form() if node else ():
            is_exploring = (
                option == "actions" and name.is_word("explore") and "explore" not in known
            )
            if name.word() not in self._repertoire.broken and not is_exploring:
                with self._stage.mistakes.gather():
                    found.add(name.lookup(option.removesuffix("s"), order))
        return sorted(found)

    def add(self, profile: Profile, schemas: Sequence[int]) -> None:
        """`schemas` has, for each action, the schema that stands for it in these minds."""
        repertoire, options = self._repertoire, profile.options
        names = [
            list(repertoire.needs)[at] for at in self.chosen(profile, "needs", repertoire.needs)
        ]
        if len(names) > limits.NEEDS:
            raise options["needs"].mistake(f"a kind may have {limits.NEEDS} needs at most")
        weights = self._weights(options.get("weights"), names)
        numbers = {n: v for n, v in options.items() if not (n == "trust" and lists_sources(v))}
        nevers = [
            n for n in ("compiles-above", "defers") if n in numbers and numbers[n].is_word("never")
        ]
        scales = TRAITS | dict.fromkeys(nevers, Scale(NEVER, 0, 0))
        numbers = {name: node for name, node in numbers.items() if name not in nevers}
        values = []
        for name, scale in scales.items():
            with self._stage.mistakes.gather():
                values.append(self._trait_value(numbers.get(name), name, scale, profile.agents))
        need_values = [
            [
                *self._needs[n][1],
                self._weight(weights.get(n), repertoire.needs[n], profile.agents),
            ]
            for n in names
        ]
        needs = {name: as_self(repertoire.needs[name], profile.name) for name in names}
        rows = [
            (self._needs[name] if need == repertoire.needs[name] else self._need(need))[0]
            for name, need in needs.items()
        ]
        rows = [
            (*row, bool(_given(need, weights.get(name), need.options.get("drive"))))
            for row, (name, need) in zip(rows, needs.items(), strict=True)
        ]
        reactions = self._own_reactions(profile, schemas)
        self._own_needs.append(rows)
        self._values.append(values)
        self._need_values.append(need_values)
        self._rows.append(self._temperament(profile, rows, schemas))
        self._installed.append(sorted(reactions, key=lambda at: -self._reactions[at][-1]))
        self.needs.append(needs)
        secrets = [
            repertoire.said(node, {"self": "agent"}) for node in items_of(options.get("conceals"))
        ]
        self._concealed.append(
            [patterns([t], t.variables)[0] for t in as_self(secrets, profile.name)]
        )
        self.route_costs.append(self._route_cost(options.get("route-cost")))
        formulas = [value[-1] for value in itertools.chain(values, *need_values)]
        formulas += [*np.array(rows, Need)["drive"].tolist(), self.route_costs[-1]]
        self.reads.append(self._read_by(profile, list(needs.values()), formulas))

    def _route_cost(self, node: Node | None) -> int:
        if node is None:
            return NO_FORMULA
        reader = BeliefReader(self._stage, self._repertoire.formulas, "route-cost", [node], _HOP)
        return self._kept(reader.formula(reader.trees.number(node), list(_HOP)))

    def _kept(self, formula: Formula) -> int:
        self._formulas[formula.entry] = formula
        return formula.entry

    def _read_by(self, profile: Profile, needs: list[NeedForm], formulas: list[int]) -> set[int]:
        repertoire, actions = self._repertoire, list(self._repertoire.actions.values())

        def listed(option: str, known: Mapping[str, T]) -> list[T]:
            names = profile.options[option].form() if option in profile.options else ()
            return [known[str(name)] for name in names if str(name) in known]

        reactions = listed("reactions", repertoire.reactions)
        steps = [*self._idle_steps, *(step for each in reactions for step in each.steps)]
        stated = [repertoire.formulas.statements[s.statement] for s in steps if s.statement != NONE]
        forms: list[object] = [needs, reactions, steps, stated, [actions[s.action] for s in steps]]
        forms += listed("actions", repertoire.actions), listed("rules", repertoire.rules)
        return repertoire.formulas.read_by([forms, [self._formulas.get(at) for at in formulas]])

    def _own_reactions(self, profile: Profile, schemas: Sequence[int]) -> list[int]:
        written, found = list(self._repertoire.reactions.values()), []
        for at in self.chosen(profile, "reactions", self._repertoire.reactions):
            own = as_self(written[at], profile.name)
            own = own._replace(steps=_with_schemas(own.steps, schemas))
            found.append(at if own == written[at] else len(self._reactions))
            if own != written[at]:
                self._reactions.append(self._reaction(own))
        return found

    def _temperament(
        self, profile: Profile, needs: Sequence[tuple[Any, ...]], schemas: Sequence[int]
    ) -> tuple[Any, ...]:
        repertoire, options = self._repertoire, profile.options

        def choice(option: str, known: Mapping[str, T], default: str) -> T:
            given = options.get(option)
            with self._stage.mistakes.gather():
                if given and given.word() not in repertoire.broken:
                    return given.lookup(f":{option}", known)
            return known[default]

        program = options.get("deliberate", self._deliberate)
        if program not in self._programs:
            call = Form(program.source, program.offset, (program, *written(program, "goal")))
            body = call if program.is_form("lambda") else program
            self._programs[program] = repertoire.programs.add(["goal"], body)
        idle = self._idle(profile, schemas)
        retimes = any(values[NeedTrait.RISES][-1] != NO_FORMULA for values in self._need_values[-1])
        return (
            UNLIMITED if profile.carries is None else profile.carries,
            functools.reduce(operator.or_, (need[0] for need in needs), 0),
            self._programs[program],
            choice("blame", repertoire.policies, "fatalist"),
            idle.start,
            len(idle),
            len(needs),
            choice("commitment", _COMMITMENTS, "open-minded"),
            choice("answers", _ANSWERS, "honestly"),
            ASK in self.chosen(profile, "actions", repertoire.actions),
            flag(options, "learns"),
            flag(options, "leaks", True),
            not np.array(needs, Need)["is_bodily"].all() or retimes,
            retimes,
            np.array(needs, Need)["keeps"].any(),
            np.array(needs, Need)["interrupts"].any(),
            "explore" not in repertoire.actions
            and "explore" in map(str, options["actions"].form() if "actions" in options else ()),
        )

    def _weights(self, node: Node | None, needs: Sequence[str]) -> dict[str, Node]:
        known = [*needs, *self._repertoire.broken]
        return {name.one_of("need of this kind", known): value for name, value in pairs(node)}

    def _idle(self, profile: Profile, schemas: Sequence[int]) -> range:
        """`(wander rest)` lists actions by name, and `((go home) (rest))` lists steps."""
        node = profile.options.get("idle")
        items = node.form().items if node else ()
        if all(str(item) in self._repertoire.actions for item in items if isinstance(item, Word)):
            nodes = [Form(i.source, i.offset, (i,)) if isinstance(i, Word) else i for i in items]
        else:
            nodes = list(items_of(node))
        steps = [self._repertoire.step(each, {"self": "agent"}) for each in nodes]
        self._idle_steps = steps
        steps = _with_schemas(as_self(steps, profile.name), schemas)
        self._scripts += (ground_step(self._stage.vocabulary, step, {}) for step in steps)
        return range(len(self._scripts) - len(steps), len(self._scripts))

    def _weight(self, node: Node | None, need: NeedForm, agents: range) -> tuple[int, ...]:
        name = f"{need.name.name()} weight"
        if node and (given := _given(need, node)):
            return self._computed(node, name, _WEIGHT, given)
        return self._trait_value(node, name, _WEIGHT, agents)

    def _trait_value(
        self, node: Node | None, name: str, scale: Scale, agents: range
    ) -> tuple[int, ...]:
        def number(node: Node) -> int:
            if scale.unit == 1:
                return node.integer(scale.low, scale.high)
            return round(node.number(scale.low, scale.high) * scale.unit)

        if node is None or not isinstance(node, Form):
            return scale.default if node is None else number(node), 0, 0, 0, NO_FORMULA
        if node.is_form("data"):
            return 0, -1, 0, self._column(node, scale, agents) - agents.start, NO_FORMULA
        if not (node.is_form("uniform") and all(isinstance(n, Number) for n in node.items[1:])):
            return self._computed(node, name, scale, {})
        low, high = map(number, node.parts(2)[0])
        if low > high:
            raise node.mistake("the low end comes first")
        return low, high - low, self._stage.lasting_purpose(name), 0, NO_FORMULA

    def _computed(self, node: Node, name: str, scale: Scale, given: Scope) -> tuple[int, ...]:
        """Its formula gives it in its units, within its bounds. A whole number rounds up."""
        reader = BeliefReader(self._stage, self._repertoire.formulas, name, [node], given)
        number = reader.trees.number(node, whole=scale.unit == 1)
        if isinstance(number, tree.Constant):
            if not scale.low <= number.value <= scale.high:
                raise node.expected(f"a number from {scale.low:,} to {scale.high:,}")
            value = math.ceil(number.value) if scale.unit == 1 else round(number.value * scale.unit)
            return value, 0, 0, 0, NO_FORMULA
        is_timed = any(isinstance(part, tree.Tick) for part in tree.walk(number))
        if not scale.is_live and (tree.terms_read(number) or is_timed):
            raise node.mistake("this is settled when a mind is born, so it can read nothing")
        number = call(node, "max", [number, exactly(node, scale.low)])
        number = call(node, "min", [number, exactly(node, scale.high)])
        number = call(node, "*", [number, exactly(node, scale.unit)])
        number = call(node, "ceil" if scale.unit == 1 else "round", [number])
        return scale.default, -1, 0, 0, self._kept(reader.formula(number, list(given)))

    def _column(self, node: Form, scale: Scale, agents: range) -> int:
        values = np.asarray(node.parts(1)[0][0].lookup("column of data", self._stage.arrays))
        if values.shape != (len(agents),) or values.dtype.kind not in "iuf":
            raise node.mistake("a column must hold one number for each agent of an 'agents' form")
        if not ((scale.low <= values) & (values <= scale.high)).all():
            raise node.mistake(f"these numbers must be from {scale.low:,} to {scale.high:,}")
        if scale.unit == 1 and (values % 1).any():
            raise node.mistake("these numbers must be whole")
        self._columns.append(np.rint(values.astype(float) * scale.unit).astype(np.int64))
        return sum(map(len, self._columns[:-1]))

    def _store(self, terms: Iterable[Term], variables: Sequence[str]) -> int:
        """Keep terms as patterns, and return where they start."""
        self._patterns.append(patterns(terms, variables))
        self._pattern_count += len(self._patterns[-1])
        return self._pattern_count - len(self._patterns[-1])

    def _condition(self, beliefs: BelievedCondition) -> int:
        literals = sorted(beliefs[0], key=lambda term: term.negated)
        start, tests = (self._store(terms, beliefs.variables) for terms in (literals, beliefs[1]))
        self._conditions.append((start, tests, self._pattern_count, len(beliefs.variables)))
        return len(self._conditions) - 1

    def _need(self, need: NeedForm) -> tuple[tuple[Any, ...], list[tuple[int, ...]]]:
        name, vocabulary = need.name.name(), self._stage.vocabulary
        condition = self._condition(need.condition) if need.condition else NONE
        start = self._store(need.goal, need.condition.variables if need.condition else ())
        leak, values = NONE, [tuple[int, ...]((0, 0, 0, 0, NO_FORMULA))] * len(_NEED_TRAITS)
        with self._stage.mistakes.gather():
            leak = (
                vocabulary.atom(need.options["leak"], "symbol") if "leak" in need.options else NONE
            )
            values = [
                self._trait_value(need.options.get(option), f"{name} {option}", scale, range(0))
                for option, scale in _NEED_TRAITS.items()
            ]
        reads = sum({1 << (term.predicate % READS_BITS) for term in need.goal})
        is_inferred = not need.condition and any(map(self._is_inferred, need.goal))
        is_bodily = not (need.condition or is_inferred) and all(map(_is_felt, need.goal))
        atom, keeps, interrupts = vocabulary.atom(need.name, "symbol"), False, False
        with self._stage.mistakes.gather():
            keeps, interrupts = flag(need.options, "keep"), flag(need.options, "interrupts")
        is_ground = len(need.goal) == 1 and not need.goal[0].variables
        literal = int(vocabulary.pack(need.goal[0])) if is_ground else NO_FACT
        row = reads, literal, start, self._pattern_count, condition, atom, leak, NONE
        drive = NO_FORMULA
        if node := need.options.get("drive"):
            with self._stage.mistakes.gather():
                drive = self._drive(node, name, _given(need, node))
        return (*row, drive, is_bodily, is_inferred, keeps, interrupts), values

    def _drive(self, node: Node, need: str, given: Scope) -> int:
        """Its draws are those of the test by which the need wakes."""
        reader = BeliefReader(self._stage, self._repertoire.formulas, f"need {need}", [node], given)
        return self._kept(reader.formula(reader.trees.number(node), list(given)))

    def _is_inferred(self, term: Term) -> bool:
        schemas = (action.schema for action in self._repertoire.actions.values())
        changed = {each.predicate for schema in schemas for each in (*schema.add, *schema.delete)}
        concluded = {rule.head.predicate for rule in self._repertoire.rules.values()}
        is_condition = term.predicate in self._stage.vocabulary.conditions
        return is_condition or (is_owned(term) and term.predicate in concluded - changed)

    def _reaction(self, reaction: ReactionForm) -> tuple[int, ...]:
        variables = reaction.condition.variables
        trigger = self._store([reaction.trigger], variables)
        script = self._script(reaction.steps, variables)
        atom = self._stage.vocabulary.atom(reaction.name, "symbol")
        condition = self._condition(reaction.condition)
        return (
            *self._outline(reaction.trigger),
            atom,
            trigger,
            condition,
            script.start,
            script.stop,
            reaction.priority,
        )

    def _outline(self, term: Term) -> tuple[int, int]:
        """The bits that a term's predicate and named arguments fix, and their values."""
        vocabulary = self._stage.vocabulary
        _, masks, shifts, *_ = vocabulary.layouts[term.predicate].item()
        mask = -1 << PREDICATE_SHIFT
        for at, sort in enumerate(vocabulary.predicates[term.predicate].sorts):
            is_named = sort != "count" and not isinstance(term.arguments[at], str)
            mask |= int(masks[at]) << int(shifts[at]) if is_named else 0
        return mask, vocabulary.pack(term, dict.fromkeys(term.variables, 0)) & mask

    def _script(self, steps: Sequence[WrittenStep], variables: Sequence[str]) -> range:
        for step in steps:
            said = self._store([step.said], variables) if step.said else LORE
            self._scripts.append(_step_row(step, variables, said))
        return range(len(self._scripts) - len(steps), len(self._scripts))

    def tables(self) -> Traits:
        count, width = len(self._rows), max(map(len, self.needs), default=0)
        needs = np.zeros((count, width), Need)
        need_values = np.zeros((count, width, len(NeedTrait)), TraitValue)
        for at, rows in enumerate(self._own_needs):
            if rows:
                needs[at, : len(rows)] = rows
                need_values[at, : len(rows)] = self._need_values[at]
        traits = Traits(
            temperaments=np.array(self._rows, Temperament),
            values=np.array(self._values, TraitValue).reshape(count, len(TRAITS)),
            needs=needs,
            need_values=need_values,
            columns=np.concatenate(self._columns),
            reactions=np.array(self._reactions, Reaction),
            conditions=np.array(self._conditions, PatternRun),
            patterns=np.concatenate(self._patterns),
            scripts=np.array(self._scripts, Step),
            default_program=self._programs.get(self._deliberate, NONE),
        )
        traits.installed.fill_from(self._installed)
        traits.concealed.fill_from(self._concealed)
        return traits


def _given(need: NeedForm, *numbers: Node | None) -> Scope:
    """As much of a need's subject as holds every variable of it that the numbers use."""
    names, used = list(need.subject), 0
    for word in words_in(filter(None, numbers)):
        if word.value in names:
            used = max(used, names.index(word.value) + 1)
            if need.subject[word.value] == "count":
                raise word.mistake(f"{word} is a count, so write (amount …) here instead")
            if used > limits.ARITY:
                raise word.mistake(
                    f"this can use only the first {limits.ARITY} variables of a need"
                )
    sorts = need.subject
    return {name: "symbol" if sorts[name] == "count" else sorts[name] for name in names[:used]}


def _with_schemas(steps: Sequence[WrittenStep], schemas: Sequence[int]) -> list[WrittenStep]:
    return [step._replace(action=schemas[step.action]) for step in steps]


def ground_step(
    vocabulary: Vocabulary, step: WrittenStep, values: Mapping[str, int]
) -> tuple[Any, ...]:
    """A written step as a `Step` that is ready to take. Only what is said may lack values."""
    atoms = tuple(values[a] if isinstance(a, str) else a for a in step.arguments)
    action, cells = _step_row(step._replace(arguments=atoms), (), LORE)
    if step.said:
        literal = vocabulary.pack(step.said, {**dict.fromkeys(step.said.variables, 0), **values})
        cells[SAID : SAID + 2] = np.array([literal >> 32, literal]).astype(np.int32).tolist()
        gaps = (isinstance(a, str) and a not in values for a in step.said.arguments)
        cells[OPEN] = sum(is_gap << at for at, is_gap in enumerate(gaps))
    return action, cells


def _step_row(step: WrittenStep, variables: Sequence[str], said: int) -> tuple[Any, ...]:
    """A written step as a `Step`. In speech, `said` is the index of a pattern, or LORE."""
    cells = [~variables.index(a) if isinstance(a, str) else a for a in step.arguments]
    cells += [0] * (limits.ARITY - len(cells))
    if step.action in (TELL, ASK):
        cells[SAID], cells[SAID + 1], cells[CHANNEL] = said, LORE, step.channel
        cells[STATED] = step.statement + 1
    return step.action, cells


def is_owned(term: Term) -> bool:
    """Whether a drive makes and unmakes this part of its goal. It conjures no goods or travel."""
    return is_declared(term.predicate) and SELF in term.arguments


def _is_felt(term: Term) -> bool:
    """Whether the body also reports it, as it does a fact whose first agent is `self`."""
    agents = (each for each in term.arguments if isinstance(each, int) and AGENT <= each < NUMBER)
    return is_owned(term) and next(agents) == SELF


def lists_sources(node: Node) -> bool:
    return isinstance(node, Form) and not node.is_form("data", *FUNCTIONS)

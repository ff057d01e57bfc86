"""The forms that say what minds can want, do and infer: action, need, reaction, rule and policy."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeVar

from tickwork.core import limits
from tickwork.core.forms import flag, items_of, number, values_of, without_nots, words_in
from tickwork.core.notation.reader import read, read_source
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import PLACE, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.language import tree
from tickwork.language.reader import FUNCTIONS
from tickwork.logic.clauses import Clause, read_rule
from tickwork.logic.lisp import Programs
from tickwork.minds.acting.reactions import ANYONE, EVERYONE
from tickwork.minds.load.action_effects import Effects
from tickwork.minds.load.action_numbers import ActionNumbers
from tickwork.minds.load.conditions import (
    GOAL,
    PASSING,
    PRECONDITION,
    STANDING,
    BeliefReader,
    BelievedCondition,
)
from tickwork.minds.load.formulas import Formulas
from tickwork.minds.load.jobs import (
    BoardPredicates,
    Job,
    read_job,
    unreserved_subjects,
    with_events,
    with_job,
)
from tickwork.minds.load.near_rules import NearRules
from tickwork.minds.load.stocks import counted_things, with_stocks
from tickwork.minds.load.variable_sorts import agents_in, listed_conclusions, things_in, written
from tickwork.minds.thinking.primitives import PRIMITIVES
from tickwork.minds.traits import ASK, NONE, TELL
from tickwork.planning.schemas import CountTransfer, Schema, is_position

T = TypeVar("T")

BUILT_IN_ACTIONS = ("go", "wander", "tell", "ask")
_OPTIONS_OF_DRIVES = {"if": ("start", "rises", "wakes"), "drive": ("start", "rises")}
"""The options that each of these leaves no room for."""


class ActionForm(NamedTuple):
    schema: Schema
    really: Sequence[Node] = ()
    delete: Sequence[Node] = ()
    add: Sequence[Node] = ()
    does: Sequence[Node] = ()
    shifts: Sequence[CountTransfer] = ()
    """What it puts and takes at places."""
    takes: Node | None = None
    """Its `:takes`, if that is computed."""
    givens: Sequence[Node] = ()
    """The conditions that give values to the numbers in that."""


class WrittenStep(NamedTuple):
    action: int
    arguments: tuple[int | str, ...]
    said: Term | None = None
    channel: int = NONE
    statement: int = NONE
    """Which of `Formulas.statements` gives the number that is told, if it is not the believed."""


class NeedForm(NamedTuple):
    name: Node
    goal: list[Term]
    condition: BelievedCondition | None
    options: dict[str, Node]
    subject: Scope
    """The first of the condition's variables: those of the goal, then of its drive and weights."""


class ReactionForm(NamedTuple):
    name: Node
    trigger: Term
    condition: BelievedCondition
    steps: list[WrittenStep]
    priority: int


class Repertoire:
    """Everything that a kind can choose from, by name, in the order of declaration."""

    def __init__(
        self,
        stage: Stage,
        nearness: NearRules,
        board: Mapping[str, BoardPredicates],
        founders: int,
        gates: Sequence[Sequence[Node]] = (),
    ) -> None:
        self._stage, self._vocabulary = stage, stage.vocabulary
        self.formulas = Formulas(stage, founders, nearness.spatial)
        self._planned = {str(name) for name in words_in(values_of(stage.forms, ":actions"))}
        self._listed = listed_conclusions(stage)
        self.programs = Programs(PRIMITIVES, stage.vocabulary.words)
        self.actions = {name: ActionForm(Schema(name)) for name in BUILT_IN_ACTIONS}
        self.actions["go"] = ActionForm(Schema("go", ("?place",), ("place",)))
        self.board, self.jobs = board, dict[str, Job]()
        self.board_predicates = {each for both in board.values() for each in both} - {NONE}
        self.rules: dict[str, Clause] = {}
        self.needs: dict[str, NeedForm] = {}
        self.reactions: dict[str, ReactionForm] = {}
        self.policies: dict[str, int] = {}
        self.is_sealed = False
        """Whether the tables of its formulas have been made, so that no step can add one."""
        self.broken: set[str] = set()
        """The names whose forms have mistakes, so that using them is not a further one."""

        with stage.mistakes.gather():
            self.programs.define(stage.each("define"))
        self._read_all("action", self.actions, self._action)
        with stage.mistakes.gather():
            self.rules |= {str(form.items[1]): self._rule(form) for form in nearness.rules()}
        self.common_rules = list(range(len(self.rules)))
        """Those that every kind has."""
        self._read_all("rule", self.rules, self._rule)
        self._read_all("need", self.needs, self._need)
        self._read_all("reaction", self.reactions, self._reaction)
        self.gates = [self._gate(nodes) for nodes in gates]
        """For each gate, the literals that stand for its conditions that are no plain facts."""
        for clauses in self.formulas.compounds.values():
            for at, clause in enumerate(clauses, 1):
                self.common_rules.append(len(self.rules))
                self.rules[f"{stage.vocabulary.predicates[clause.head.predicate].name} {at}"] = (
                    clause
                )
        self._count_stocks()
        self._read_all("policy", self.policies, self._policy)
        for node in read(read_source(Path(__file__).with_name("policies.lisp"))):
            self.policies.setdefault(node.form().items[1].name(), self._policy(node.form()))

    def _count_stocks(self) -> None:
        actions = [(action.schema, action.shifts) for action in self.actions.values()]
        goals = [term for need in self.needs.values() for term in need.goal]
        exact, things = self.formulas.exact[BuiltIn.AT_THING], self._vocabulary.sorts["thing"]
        counted = counted_things(actions, goals, exact, things.values())
        exact |= counted
        for name, action in self.actions.items():
            schema = with_stocks(action.schema, action.shifts, counted)
            self.actions[name] = action._replace(schema=schema)

    def _gate(self, nodes: Sequence[Node]) -> tuple[Term, ...]:
        with self._stage.mistakes.gather():
            reader = BeliefReader(self._stage, self.formulas, "gate", nodes)
            conditions = reader.trees.conditions(nodes)
            self.formulas.read_by_all |= {each.predicate for each in tree.terms_read(*conditions)}
            if {*tree.bound_by(conditions)} - {"self"}:
                return (reader.solvable(conditions),)
            return tuple(reader.lower(tuple(map(self._personal, conditions)), GOAL).literals)
        return ()

    def _personal(self, condition: tree.Condition) -> tree.Condition:
        """A gate's fact that names an agent becomes a rule, so that its mind gets its own copy."""
        fact = without_nots(condition.node)[0]
        is_fact = fact.is_form(*self._vocabulary.predicate_ids)
        if is_fact and any(str(each) in self._vocabulary.sorts["agent"] for each in fact):
            return tree.Or(condition.node, ((condition,),))
        return condition

    def _read_all(self, head: str, table: dict[str, T], read: Callable[[Form], T]) -> None:
        def add(form: Form) -> None:
            name = form.arguments(1)[0]
            if name.name() in table:
                raise name.mistake(f"the {head} '{name}' is declared twice, or is built in")
            if len(table) == limits.RULES:
                raise name.mistake(f"a world may have {limits.RULES:,} of '{head}' at most")
            self.broken.add(name.name())
            table[name.name()] = read(form)
            self.broken.remove(name.name())

        self._stage.read_each(head, add)

    def _reader(self, form: Form, nodes: Sequence[Node]) -> BeliefReader:
        """For a need, a rule or a reaction."""
        steps = {name: action.schema.sorts for name, action in self.actions.items()}
        steps |= {"tell": ("agent",), "ask": ("agent",)}
        agents, things = (
            agents_in(form, self._vocabulary, steps),
            things_in(nodes, self._vocabulary),
        )
        sorts = {name: sort for name, sort in things.items() if name not in agents}
        for script in values_of([form], ":do"):
            sorts |= agents_in(script.form(), self._vocabulary, steps)
        return BeliefReader(self._stage, self.formulas, _name_of(form), nodes, sorts=sorts)

    def _action(self, form: Form) -> ActionForm:
        options = form.options(
            "pre", "add", "del", "really", "does", "takes", "cost", "reserves", "resumable"
        )
        _, *listed = form.arguments(1, 2)
        parameters, kinds = self._parameters(listed[0].form().items if listed else ())
        scope = {"self": "agent", **parameters}
        nodes = {
            name: items_of(options.get(name)) for name in ("pre", "add", "del", "really", "does")
        }
        for step in (node for node in nodes["does"] if node.is_form("go", "tell", "ask")):
            cause = f"'{step.form().head}' is a step of a mind, and no effect"
            raise step.mistake(f"{cause}: write (do self {step})")
        numbers = [options[name] for name in ("takes", "cost") if name in options]
        every = [*itertools.chain(*nodes.values()), *numbers]
        reader = BeliefReader(self._stage, self.formulas, _name_of(form), every, parameters)
        pre = reader.conditions([*nodes["pre"], *kinds], PRECONDITION)
        unwritten = self._unwritten(form, options, pre, scope)
        add, delete = (
            [(node, self._vocabulary.bound_term(node, scope)) for node in nodes[name]]
            for name in ("add", "del")
        )
        effects = Effects(self._vocabulary, scope, add, delete, nodes["does"])
        is_planned = form.items[1].name() in self._planned
        amounts = ActionNumbers(reader, self.formulas, [*parameters, *unwritten], is_planned)
        amounts.read(effects.does, options)
        schema = Schema(
            form.items[1].name(),
            (*parameters, *unwritten),
            (*parameters.values(), *["place"] * len(unwritten)),
            pre.literals,
            effects.believed[True],
            effects.believed[False],
            amounts.transfers,
            amounts.takes,
            [*pre.tests, *effects.tests],
            bool(unwritten),
            effects.is_hopeful,
            numbers=amounts.numbers,
        )
        job = self.jobs[schema.name] = read_job(options, schema)
        schema = with_events(
            with_job(schema, job, self.board), options.get("does"), self._vocabulary
        )
        really = [*nodes["really" if "really" in options else "pre"], *kinds]
        made, shifts = effects.made, amounts.shifts
        return ActionForm(
            schema,
            really,
            made[False],
            made[True],
            effects.does,
            shifts,
            amounts.duration,
            amounts.givens,
        )

    def _unwritten(
        self, form: Form, options: dict[str, Node], pre: BelievedCondition, scope: Scope
    ) -> list[str]:
        """The parameter for where the mind stands, if `near` has brought one in."""
        unwritten = [name for name in pre.variables if name not in scope]
        own = [term.arguments[1] for term in pre.literals if is_position(term)]
        if len(unwritten) > 1 or not set(unwritten) <= set(own):
            raise options["pre"].mistake("'near' must join self, or a place that is a parameter")
        if len(scope) - 1 + len(unwritten) > limits.ARITY:
            raise form.mistake(f"with 'near', an action may have {limits.ARITY - 1} parameters")
        return unwritten

    def _parameters(self, nodes: Sequence[Node]) -> tuple[Scope, list[Node]]:
        """Read `?a ?b - type …`. A kind as a type is an agent, and a precondition."""
        sorts, scope, kinds = self._vocabulary.sorts, dict[str, str](), list[Node]()
        waiting, rest = list[Node](), iter(nodes)
        for node in rest:
            if not node.is_word("-"):
                if not node.is_variable() or str(node) in (*scope, *map(str, waiting)):
                    raise node.expected("a new ?variable")
                waiting.append(node)
                continue
            type_ = next(rest, node)
            sort = type_.one_of("type", [*sorts, *sorts["kind"]])
            for variable in waiting:
                scope[variable.word()] = sort if sort in sorts else "agent"
                if sort not in sorts:
                    kinds.append(written(type_, "is", variable, type_))
            waiting.clear()
        if waiting:
            raise waiting[0].mistake(f"{waiting[0]} needs a type, as in ({waiting[0]} - place)")
        if len(scope) > limits.ARITY:
            raise nodes[0].mistake(f"an action may have {limits.ARITY} parameters at most")
        return scope, kinds

    def _rule(self, form: Form) -> Clause:
        (_, head), options = form.parts(2, "if")
        body = items_of(options.get("if"))
        if any(map(self._has_nested_term, [head, *body])) or head.is_form("not", "="):
            return read_rule(head, body, self._vocabulary, agents_in(form, self._vocabulary, {}))
        return self._reader(form, [head, *body]).clause(
            head, body, head.form().head in self._listed
        )

    def _has_nested_term(self, node: Node) -> bool:
        """Such as `(cons ?head ?tail)`, which only rules have. The prover reads those itself."""
        literal, vocabulary = without_nots(node)[0], self._vocabulary
        numbers = (*FUNCTIONS, *vocabulary.attributes, *vocabulary.formulas)
        is_nested = any(isinstance(each, Form) and not each.is_form(*numbers) for each in literal)
        return is_nested and literal.is_form("=", *vocabulary.predicate_ids)

    def _need(self, form: Form) -> NeedForm:
        (name,), options = form.parts(
            1,
            "goal",
            "if",
            "start",
            "rises",
            "wakes",
            "deadline",
            "leak",
            "drive",
            "keep",
            "interrupts",
        )
        goal, nodes = form.required(options, "goal"), [*items_of(options.get("if"))]
        kind = next((each for each in ("drive", "if") if each in options), None)
        for option in options.keys() & _OPTIONS_OF_DRIVES.get(kind or "", ()):
            cause = "has no drive" if kind == "if" else "works its drive out"
            raise options[option].mistake(f"a need with :{kind} {cause}, and so no :{option}")
        if drive := options.get("drive"):
            wakes = options.get("wakes", Number(drive.source, drive.offset, Fraction(1, 2)))
            nodes.append(written(drive, ">=", drive, wakes))
        reader = self._reader(form, [*nodes, *items_of(goal)])
        condition = reader.conditions(nodes, STANDING) if kind else None
        terms = reader.conditions(items_of(goal), GOAL).literals
        if not terms:
            raise goal.expected("at least one fact")
        first = list(dict.fromkeys(name for term in terms for name in term.variables))
        if condition:
            weighed = {word.value for word in words_in(self._numbers_for(name, drive))}
            first += [each for each in condition.variables if each in weighed - {*first}]
            rest = [variable for variable in condition.variables if variable not in first]
            condition = condition._replace(variables=first + rest)
            jobs = [(a.schema, self.jobs[n]) for n, a in self.actions.items() if n in self.jobs]
            condition.literals.extend(unreserved_subjects(terms, jobs, self.board))
        elif flag(options, "keep"):
            raise options["keep"].mistake("a goal is kept while its :if holds, so :keep needs one")
        elif any(
            form.items[1].is_word(self._vocabulary.predicates[term.predicate].name)
            for form in self._stage.each("event")
            for term in terms
        ):
            raise goal.mistake("a drive cannot undo an event, so a need for one must have an :if")
        subject = {variable: reader.scope[variable] for variable in first}
        return NeedForm(name, terms, condition, options, subject)

    def _numbers_for(self, need: Node, drive: Node | None) -> Iterator[Node]:
        """Its drive, and whatever weight any kind or agent gives it."""
        yield from filter(None, [drive])
        for weights in values_of(self._stage.forms, ":weights"):
            items = weights.items if isinstance(weights, Form) else ()
            yield from (b for a, b in itertools.pairwise(items) if a.is_word(need.name()))

    def _reaction(self, form: Form) -> ReactionForm:
        (name,), options = form.parts(1, "on", "if", "do", "priority")
        percept, nodes = form.required(options, "on"), items_of(options.get("if"))
        reader = self._reader(form, [percept, *nodes])
        trigger, tested = reader.trigger(percept)
        condition = reader.lower((*tested, *reader.trees.conditions(nodes)), PASSING)
        variables = list(dict.fromkeys([*trigger.variables, *condition.variables]))
        condition = condition._replace(variables=variables)
        scope = {n: sort for n, sort in reader.known.items() if n in ("self", *variables)}
        steps = [self.step(node, scope) for node in items_of(form.required(options, "do"))]
        if not steps:
            raise options["do"].expected("at least one step")
        spoken = [n for step in steps if step.said for n in step.said.variables]
        condition.variables.extend(sorted(set(spoken) - set(condition.variables)))
        priority = number(options, "priority", 1, -(10**6), 10**6)
        return ReactionForm(name, trigger, condition, steps, priority)

    def _policy(self, form: Form) -> int:
        _, parameters, *body = form.arguments(3)
        names = [node.name() for node in parameters.form()]
        if len(names) != 2:
            raise parameters.expected("two parameters, as in (support diff)")
        return self.programs.add(names, *body)

    def step(self, node: Node, scope: Scope) -> WrittenStep:
        """Read an action with its arguments, which are constants or variables of the scope."""
        form = node.form()
        if form.is_form(*self._stage.verbs) and form.head not in {*self.actions, *self.broken}:
            cause = f"'{form.head}' is an effect, and a mind can only take steps"
            raise form.mistake(f"{cause}: put it in the :does of an action, and name that here")
        action = list(self.actions).index(_head_of(form).one_of("action", self.actions))
        if action in (TELL, ASK):
            return self._speech(form, action, scope)
        schema = self.actions[form.head].schema
        pairs = zip(form.parts(len(schema.written))[0], schema.sorts, strict=False)
        arguments = tuple(self._vocabulary.bound_argument(*pair, scope) for pair in pairs)
        return WrittenStep(action, arguments + (PLACE,) * schema.is_local)

    def _speech(self, form: Form, action: int, scope: Scope) -> WrittenStep:
        (who, what), options = form.parts(2, "by")
        crowds = {"anyone": ANYONE, "everyone": EVERYONE}
        hearer = crowds.get(who.word()) or self._vocabulary.bound_argument(who, "agent", scope)
        channel = self._channel(options["by"]) if "by" in options else NONE
        if action == TELL and what.is_word("lore"):
            return WrittenStep(action, (hearer,), None, channel)
        is_stated = action == TELL and what.is_form("=")
        cell, stated = what.form().parts(2)[0] if is_stated else (what, None)
        said = self._vocabulary.cell(cell, dict(scope)) if is_stated else self.said(what, scope)
        if channel != NONE and self._vocabulary.attribute_of(said.predicate):
            raise options["by"].mistake("a value can be told or asked about only in person")
        statement = self._statement(cell.form(), said, stated) if stated else NONE
        return WrittenStep(action, (hearer,), said, channel, statement)

    def said(self, node: Node, scope: Scope) -> Term:
        """A fact or a cell, which may have variables of its own."""
        is_cell = node.is_form(*self._vocabulary.attributes)
        return (self._vocabulary.cell if is_cell else self._vocabulary.term)(node, dict(scope))

    def _statement(self, cell: Form, said: Term, stated: Node) -> int:
        """The number may use the variables of the cell, whose arguments are what it is given."""
        if self.is_sealed:
            raise stated.mistake("only a reaction or an idle step can state a number of its own")
        sorts = self._vocabulary.predicates[said.predicate].sorts
        names = [
            each if isinstance(each, str) and each not in said.arguments[:at] else f"? {at}"
            for at, each in enumerate(said.arguments)
        ]
        given = dict(zip(names, sorts, strict=True))
        reader = BeliefReader(self._stage, self.formulas, str(cell), [stated], given)
        self.formulas.statements.append(reader.formula(reader.trees.number(stated), names))
        self.formulas.statement_texts.append(f"{cell} {stated}")
        return len(self.formulas.statements) - 1

    def _channel(self, node: Node) -> int:
        if "messages" not in self._stage.substrates:
            raise node.mistake("speech over a channel needs a (contact …) or a (network …)")
        return self._vocabulary.atom(node, "channel")


def _head_of(form: Form) -> Node:
    return form.items[0] if form.items else form


def _name_of(form: Form) -> str:
    """It keeps the form's draws apart from those of others."""
    return f"{form.head} {form.items[1]}"

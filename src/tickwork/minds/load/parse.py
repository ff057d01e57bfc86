"""The forms that say what minds can want, do and infer: action, need, reaction, rule and policy."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from tickwork.core import limits
from tickwork.core.forms import flag, items_of, number, require_bound
from tickwork.core.notation.reader import read, read_source
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import PLACE
from tickwork.core.substrate import Stage
from tickwork.logic.clauses import Clause, read_rule
from tickwork.logic.lisp import Programs
from tickwork.minds.acting.reactions import ANYONE, EVERYONE
from tickwork.minds.load.action_effects import Effects
from tickwork.minds.load.jobs import (
    BoardPredicates,
    Job,
    read_job,
    unreserved_subjects,
    with_events,
    with_job,
)
from tickwork.minds.load.near_rules import NearRules
from tickwork.minds.load.variable_sorts import agents_in, by_rule, forms_within, spell_out, written
from tickwork.minds.thinking.primitives import PRIMITIVES
from tickwork.minds.traits import ASK, NONE, TELL
from tickwork.planning.schemas import Schema, Transfer, is_position

T = TypeVar("T")

BUILT_IN_ACTIONS = ("go", "wander", "tell", "ask")
_ORDERINGS = ("<", "<=", ">", ">=")
_NOT_BELIEFS = ("count", "or", *_ORDERINGS, "=", "!=", "believes")
_COUNTS_HINT = "; (holds self coin 5) means at least 5, and its (not …) fewer"


class ActionForm(NamedTuple):
    schema: Schema
    really: Sequence[Node] = ()
    delete: Sequence[Node] = ()
    add: Sequence[Node] = ()
    does: Sequence[Node] = ()
    shifts: Sequence[Transfer] = ()
    """What it puts and takes at places."""


class BeliefReader(NamedTuple):
    """A condition on belief: literals, and pairs that must be equal or, if negated, differ."""

    literals: list[Term]
    tests: list[Term]
    variables: list[str]


class WrittenStep(NamedTuple):
    action: int
    arguments: tuple[int | str, ...]
    said: Term | None = None
    channel: int = NONE


class NeedForm(NamedTuple):
    name: Node
    goal: list[Term]
    condition: BeliefReader | None
    options: dict[str, Node]


class ReactionForm(NamedTuple):
    name: Node
    trigger: Term
    condition: BeliefReader
    steps: list[WrittenStep]
    priority: int


class Repertoire:
    """Everything that a kind can choose from, by name, in the order of declaration."""

    def __init__(
        self, stage: Stage, nearness: NearRules, board: Mapping[str, BoardPredicates]
    ) -> None:
        self._stage, self._vocabulary, self.nearness = stage, stage.vocabulary, nearness
        self.programs = Programs(PRIMITIVES, stage.vocabulary.words)
        self.actions = {name: ActionForm(Schema(name)) for name in BUILT_IN_ACTIONS}
        self.actions["go"] = ActionForm(Schema("go", ("?place",), ("place",)))
        self._board, self.jobs = board, dict[str, Job]()
        self.board_predicates = {each for both in board.values() for each in both} - {NONE}
        self.rules: dict[str, Clause] = {}
        self.needs: dict[str, NeedForm] = {}
        self.reactions: dict[str, ReactionForm] = {}
        self.policies: dict[str, int] = {}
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
        self._read_all("policy", self.policies, self._policy)
        for node in read(read_source(Path(__file__).with_name("policies.lisp"))):
            self.policies.setdefault(node.form().items[1].name(), self._policy(node.form()))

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

    def terms(self, nodes: Sequence[Node], scope: Scope, closed: bool = False) -> list[Term]:
        """Literals. In a closed scope, a new variable is a mistake."""
        known = set(scope)
        terms = [self._term(node, scope) for node in nodes]
        for node, term in zip(nodes, terms, strict=True):
            require_bound(node, term.variables if closed else (), known)
        return terms

    def _term(self, node: Node, scope: Scope) -> Term:
        if _affirmed(node).is_form(*_NOT_BELIEFS):
            head = _affirmed(node).form().head
            cause = f"a mind cannot believe '{head}' here, since it is not a fact"
            raise node.mistake(cause + _COUNTS_HINT * (head in _ORDERINGS))
        return self._vocabulary.term(node, scope)

    def _scope_of(self, form: Form) -> Scope:
        steps = {name: action.schema.sorts for name, action in self.actions.items()}
        steps |= {"tell": ("agent",), "ask": ("agent",)}
        return {"self": "agent"} | agents_in(form, self._vocabulary, steps)

    def _beliefs(self, node: Node | None, scope: Scope, given: Sequence[str] = ()) -> BeliefReader:
        """Afterward the scope has only the variables that are given, or that a fact binds."""
        nodes = spell_out(items_of(node), scope, self._vocabulary)
        equations = [each for each in nodes if _affirmed(each).is_form("=")]
        bound = {"self", *given}
        literals = self.terms([each for each in nodes if each not in equations], scope)
        bound.update(name for term in literals if not term.negated for name in term.variables)
        for name in [name for name in scope if name not in bound]:
            scope[f" {name}"] = scope.pop(name)
        variables = [name.strip() for name in scope if name != "self"]
        return BeliefReader(
            literals, [self._equation(each, scope) for each in equations], variables
        )

    def _equation(self, node: Node, scope: Scope) -> Term:
        sides = _affirmed(node).form().parts(2)[0]
        sorts = [scope.get(side.word()) for side in sides if side.is_variable()]
        if all(side.is_word("self", *self._vocabulary.sorts["agent"]) for side in sides):
            sorts = ["agent"]
        if not sorts or None in sorts:
            raise node.mistake("'=' needs a variable, and each must have a value from a fact")
        atoms = tuple(self._vocabulary.argument(side, str(sorts[0]), scope) for side in sides)
        return Term(0, atoms, node.is_form("not"))

    def _action(self, form: Form) -> ActionForm:
        options = form.options(
            "pre", "add", "del", "really", "does", "takes", "reserves", "resumable"
        )
        _, *listed = form.arguments(1, 2)
        parameters, kinds = self._parameters(listed[0].form().items if listed else ())
        scope = {"self": "agent", **parameters}
        nodes = {
            name: items_of(options.get(name)) for name in ("pre", "add", "del", "really", "does")
        }
        pre = self._beliefs(options.get("pre"), dict(scope), list(parameters))
        unwritten = self._unwritten(form, options, pre, scope)
        add, delete = (
            list(zip(nodes[name], self.terms(nodes[name], scope, True), strict=True))
            for name in ("add", "del")
        )
        effects = Effects(self._vocabulary, scope, add, delete, nodes["does"])
        schema = Schema(
            form.items[1].name(),
            (*parameters, *unwritten),
            (*parameters.values(), *["place"] * len(unwritten)),
            [*pre.literals, *self.terms(kinds, scope)],
            effects.believed[True],
            effects.believed[False],
            effects.transfers("agent"),
            number(options, "takes", 1, 1, limits.TICKS // 4),
            [*pre.tests, *effects.tests],
            bool(unwritten),
            effects.is_hopeful,
        )
        job = self.jobs[schema.name] = read_job(options, schema)
        schema = with_events(
            with_job(schema, job, self._board), options.get("does"), self._vocabulary
        )
        really = [*nodes["really" if "really" in options else "pre"], *kinds]
        made, shifts = effects.made, effects.transfers("place")
        return ActionForm(schema, really, made[False], made[True], effects.does, shifts)

    def _unwritten(
        self, form: Form, options: dict[str, Node], pre: BeliefReader, scope: Scope
    ) -> list[str]:
        """The parameter for where the mind stands, if `near` has brought one in."""
        for part in forms_within(items_of(options.get("pre"))):
            for variable in filter(Node.is_variable, part):
                if variable.word() not in scope:
                    cause = f"nothing gives {variable} a value here"
                    raise variable.mistake(f"{cause}: add it to the action's parameters")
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
        scope = self._scope_of(form)
        body = spell_out(items_of(options.get("if")), scope, self._vocabulary)
        return read_rule(head, body, self._vocabulary, scope)

    def _need(self, form: Form) -> NeedForm:
        (name,), options = form.parts(
            1, "goal", "if", "start", "rises", "wakes", "deadline", "leak", "keep", "interrupts"
        )
        scope = self._scope_of(form) if "if" in options else {"self": "agent"}
        goal = form.required(options, "goal")
        condition = self._beliefs(options["if"], scope) if "if" in options else None
        wanted = [by_rule(node, scope, self._vocabulary) for node in items_of(goal)]
        terms = self.terms(wanted, scope, True)
        if not terms:
            raise goal.expected("at least one fact")
        if condition:
            for option in {"start", "rises", "wakes"} & set(options):
                raise options[option].mistake(f"a need with :if has no drive, and so no :{option}")
            first = list(dict.fromkeys(name for term in terms for name in term.variables))
            rest = [variable for variable in condition.variables if variable not in first]
            condition = condition._replace(variables=first + rest)
            jobs = [(a.schema, self.jobs[n]) for n, a in self.actions.items() if n in self.jobs]
            condition.literals.extend(unreserved_subjects(terms, jobs, self._board))
        elif flag(options, "keep"):
            raise options["keep"].mistake("a goal is kept while its :if holds, so :keep needs one")
        elif any(
            form.items[1].is_word(self._vocabulary.predicates[term.predicate].name)
            for form in self._stage.each("event")
            for term in terms
        ):
            raise goal.mistake("a drive cannot undo an event, so a need for one must have an :if")
        return NeedForm(name, terms, condition, options)

    def _reaction(self, form: Form) -> ReactionForm:
        (name,), options = form.parts(1, "on", "if", "do", "priority")
        scope = self._scope_of(form)
        (trigger,) = self.terms([form.required(options, "on")], scope)
        condition = self._beliefs(options.get("if"), scope, trigger.variables)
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
        return WrittenStep(action, (hearer,), self.terms([what], dict(scope))[0], channel)

    def _channel(self, node: Node) -> int:
        if "messages" not in self._stage.substrates:
            raise node.mistake("speech over a channel needs a (contact …) or a (network …)")
        return self._vocabulary.atom(node, "channel")


def _head_of(form: Form) -> Node:
    return form.items[0] if form.items else form


def _affirmed(node: Node) -> Node:
    return node.form().parts(1)[0][0] if node.is_form("not") else node

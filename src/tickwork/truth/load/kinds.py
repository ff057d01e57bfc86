"""Kinds, and the agents that a world starts with."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import unknown
from tickwork.core.forms import pairs
from tickwork.core.notation.symbols import Scope, Term
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import FIRST_AGENT, NUMBER, PLACE, SELF, BuiltIn
from tickwork.core.substrate import Stage
from tickwork.language.reader import whole_constant
from tickwork.truth.load.columns import Amounts, amounts, atoms, data, integers, term_with_columns
from tickwork.truth.state import ENDLESS, UNPLACED, Truth
from tickwork.truth.storage.facts import write_facts

OPTIONS = ("kind", "at", "holds", "facts", "carries", "values")


@dataclass
class Outfit:
    """What an agent is born with."""

    carries: int = ENDLESS
    holds: dict[int, Amounts] = field(default_factory=dict)
    most: dict[int, Any] = field(default_factory=dict)
    """The most that each of those amounts can come to."""
    facts: list[Term] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)
    """The atoms of each variable in those facts, for the agents of a cohort."""
    masks: dict[Term, Any] = field(default_factory=dict)
    """Of whom a fact is true, if not of all."""

    def give(self, stage: Stage, truth: Truth, ids: Any, but: Collection[int] = ()) -> None:
        agents = {"self": np.asarray(ids, np.int64) + FIRST_AGENT}
        for thing, amount in self.holds.items():
            if thing not in but:
                held = Term(BuiltIn.HOLDS, ("self", thing, NUMBER + 1))
                write_facts(truth, stage.vocabulary.pack(held, agents), amount(ids))
        for term in self.facts:
            literals = stage.vocabulary.pack(term, agents | self.columns)
            write_facts(truth, literals[self.masks.get(term, slice(None))], np.zeros(0, np.int64))


class Kind(NamedTuple):
    name: str
    number: int
    atom: int
    form: Form
    outfit: Outfit

    @property
    def carries(self) -> int | None:
        return None if self.outfit.carries == ENDLESS else self.outfit.carries


class Cohort(NamedTuple):
    """The agents of one `agent` or `agents` form, whose ids follow each other."""

    first: int
    count: int  # type: ignore[assignment]
    kind: int
    form: Form
    outfit: Outfit
    places: Any
    """For each, its place, or UNPLACED for a random one."""


def declare_cast(stage: Stage) -> list[tuple[Form, int, int]]:
    """Name the kinds and the agents. Returns each cohort's form, first id and size."""
    stage.agent_options += OPTIONS
    stage.read_each("kind", lambda form: stage.vocabulary.declare(form.arguments(1, 1)[0], "kind"))
    cohorts, born = [], 0
    for at, form in enumerate(stage.each("agent", "agents")):
        with stage.mistakes.gather():
            (who,) = form.arguments(1, 1)
            count = 1 if form.head == "agent" else whole_constant(stage, who, 0, limits.POPULATION)
            if born + count > limits.POPULATION:
                raise who.mistake(f"a world may have {limits.POPULATION:,} agents at most")
            first, count = stage.roster.spans[at] if stage.roster else (born, count)
            if form.head == "agent":
                stage.vocabulary.declare(who, "agent", first)
            cohorts.append((form, first, count))
            born += count
    return cohorts


def read_kinds(stage: Stage) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for form in stage.each("kind"):
        name, outfit = str(form.items[1]) if form.items[1:] else "", Outfit()
        with stage.mistakes.gather():
            allowed = [option for option in stage.agent_options if option != "kind"]
            outfit = _outfit(stage, form.options(*allowed), rows=None)
        if name in stage.vocabulary.sorts["kind"]:
            atom = stage.vocabulary.sorts["kind"][name]
            kinds.setdefault(name, Kind(name, len(kinds), atom, form, outfit))
    return kinds


def read_cohort(
    stage: Stage, kinds: Mapping[str, Kind], form: Form, first: int, count: int
) -> Cohort:
    _refuse_stray_columns(stage, form)
    own = form.options(*stage.agent_options)
    kind = form.required(own, "kind").lookup("kind", kinds)
    options = kind.form.options(*stage.agent_options) | own
    if first + count > stage.vocabulary.most_agents:
        most = stage.vocabulary.most_agents
        raise form.mistake(f"this world's widest predicate can name {most:,} agents at most")
    places = np.full(count, UNPLACED)
    is_everywhere = "at" in options and options["at"].is_word("everywhere")
    if is_everywhere and "everywhere" not in stage.vocabulary.sorts["place"]:
        cause = "an agent starts at one place, or at random; only a stock can be everywhere"
        raise options["at"].mistake(cause)
    if "at" in options and not options["at"].is_word("random"):
        places = atoms(stage, options["at"], "place", count) - PLACE
    return Cohort(first, count, kind.number, form, _outfit(stage, options, count), places)


def _outfit(stage: Stage, options: Mapping[str, Node], rows: int | None) -> Outfit:
    outfit = Outfit()
    if "carries" in options:
        outfit.carries = options["carries"].integer(0, limits.COUNT)
    for thing, amount in pairs(options.get("holds")):
        atom = stage.vocabulary.atom(thing, "thing")
        if atom in outfit.holds:
            raise thing.mistake(f"{thing} is given twice")
        outfit.holds[atom], outfit.most[atom] = amounts(stage, amount, f"holds {thing}", rows)
    if outfit.carries != ENDLESS and np.any(sum(outfit.most.values()) > outfit.carries):
        raise options["holds"].mistake(f"this is more than the {outfit.carries} that it :carries")
    for node in options["facts"].form() if "facts" in options else ():
        _read_fact(stage, outfit, node, rows)
    return outfit


def _read_fact(stage: Stage, outfit: Outfit, node: Node, rows: int | None) -> None:
    """A cohort's may have columns for arguments, and stand in an `(if column fact)`."""
    mask = None
    if node.is_form("if") and "if" not in stage.vocabulary.predicate_ids and rows is not None:
        condition, node = node.form().parts(2)[0]
        mask = integers(stage, condition, 0, 1, rows).astype(bool)

    def read(form: Node, scope: Scope) -> Term:
        scope["self"] = "agent"
        return stage.vocabulary.term(form, scope)

    term, columns = term_with_columns(stage, node.form(), read)
    stored = term.predicate not in (BuiltIn.AT_AGENT, BuiltIn.IS, BuiltIn.HOLDS)
    if term.negated or SELF not in term.arguments or not stored:
        raise node.expected("a fact about self, other than at, is and holds")
    if any(len(column) != rows for column in columns.values()):
        raise node.mistake("a column here must have a row for each agent of an (agents …) form")
    outfit.facts.append(term := term.with_self_named())
    outfit.columns |= columns
    if mask is not None:
        outfit.masks[term] = outfit.masks.get(term, False) | mask


def _refuse_stray_columns(stage: Stage, form: Form) -> None:
    for option, value in itertools.pairwise(form):
        name = str(option).removeprefix(":")
        if value.is_form("data") and str(option)[0] == ":" and name not in stage.agent_options:
            kind = data(stage, value).dtype.kind
            sorts = {"b": "predicate {} (agent)", "U": "predicate {} (agent symbol)"}
            wanted = sorts.get(kind, "attribute {} (agent)" + " :real true" * (kind == "f"))
            cause = unknown("column", name, stage.agent_options)
            raise option.mistake(f"{cause}. To keep it, declare ({wanted.format(name)})")

"""A world's names and predicates: the way between written terms and packed ones."""

import itertools
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from tickwork.core import limits
from tickwork.core.errors import BadInput, LimitExceeded, Mistake, unknown
from tickwork.core.forms import require_bound
from tickwork.core.notation.attribute import Attribute
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.notation.terms import (
    AGENT,
    COUNT_BITS,
    DENIED,
    FIRST_AGENT,
    INDEX,
    INDEX_BITS,
    MOST_COUNT,
    NUMBER,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    WORD,
    BuiltIn,
    Layout,
    Pattern,
)
from tickwork.core.text import indefinite

_TAGS = {"place": PLACE, "agent": AGENT, "count": NUMBER}
_NOT_FACTS = ("and", "or", "near", "count", "believes", "<", "<=", ">", ">=", "=", "!=")
_GRID_PLACE = re.compile(r"p-(0|[1-9][0-9]{0,8})-(0|[1-9][0-9]{0,8})")
_NUMBERED_AGENT = re.compile(r"#([0-9]{1,9})")
_VARIABLE = re.compile(r"\?[^\s()]+")
_ROOM = PREDICATE_SHIFT - 1


class Extent(NamedTuple):
    """Of a continuous space."""

    width: Fraction
    height: Fraction
    cell: Fraction


class Predicate(NamedTuple):
    name: str
    sorts: tuple[str, ...]


class Term(NamedTuple):
    """A literal as Python holds it. An argument is an atom, or the name of a `?variable`."""

    predicate: int
    arguments: tuple[int | str, ...]
    negated: bool = False

    @property
    def variables(self) -> list[str]:
        return [argument for argument in self.arguments if isinstance(argument, str)]

    def with_self_named(self) -> "Term":
        """The same, with `self` as a variable like any other."""
        return self._replace(arguments=tuple("self" if a == SELF else a for a in self.arguments))


Scope = dict[str, str]
"""The sort of each variable met so far, in order. `self` may be written only if it is a key."""


class Vocabulary:
    """Substrates declare names and predicates. Once it is sealed, terms can be read and packed.

    A sort is `place`, `agent`, `count`, or a sort of word: `thing`, `symbol`, `kind`, and any that
    a substrate adds. Where a symbol is wanted, any word will do, and any name in the file is one.
    """

    def __init__(self) -> None:
        self.grid = (0, 0)
        """Width and height. Cell (x, y) is the place `y * width + x`; named places come after."""
        self.extent: Extent | None = None
        self.wraps = False
        self.places: list[str] = []
        self.words: list[str] = []
        self.agents: dict[int, str] = {}
        """The names of the agents that have one, by id. Agent 7 is otherwise `#7`."""
        self.names_at_birth: dict[int, str] = {}
        """Those that `spawn` has given, by id. They are state, and no part of the model."""
        self._born_as: dict[str, int] = {}
        self.emoji: dict[str, str] = {}
        self.sorts: dict[str, dict[str, int]] = {
            sort: {} for sort in ("place", "agent", "thing", "symbol", "kind")
        }
        self.predicates = [
            Predicate("at", ("agent", "place")),
            Predicate("holds", ("agent", "thing", "count")),
            Predicate("at", ("thing", "place", "count")),
            Predicate("distressed", ("agent", "symbol")),
            Predicate("betrayed", ("agent", "agent")),
            Predicate("is", ("agent", "kind")),
        ]
        self.predicate_ids = {p.name: index for index, p in enumerate(self.predicates)}
        self.attributes: dict[str, Attribute] = {}
        """Each is among the `predicates`, so that its cells can be packed, but it has no facts."""
        self.formulas: dict[str, Form] = {}
        self.conditions: dict[int, tuple[str, list[str]]] = {}
        """The predicates that stand for minds' conditions, each with its text and variables."""
        self.layouts: Any = np.zeros(0, Layout)
        self._fields: list[list[tuple[int, ...]]] = []
        """The tag, mask and shift of each argument again, as Python reads them quickest."""
        self.private: set[str] = set()
        """The predicates that only truth reads. Set it before sealing."""
        self.by_row: set[int] = set()
        """Those of them whose facts hold rows of truth in place of ids."""
        self.births_limited_by = ""
        """The predicate that leaves ids the fewest bits, if any leaves fewer than an atom has."""
        self.most_agents = 0
        """How many agents can ever be born, given the bits that the widest predicate leaves."""

    @property
    def place_count(self) -> int:
        return self.grid[0] * self.grid[1] + len(self.places)

    def add_word(self, name: str, sort: str = "symbol") -> int:
        symbols = self.sorts["symbol"]
        if name not in symbols:
            symbols[name] = WORD + len(self.words)
            self.words.append(name)
        return self.sorts.setdefault(sort, {}).setdefault(name, symbols[name])

    def new_name(self, node: Node, sort: str) -> str:
        name = node.name()
        is_an_id = sort == "agent" and _NUMBERED_AGENT.fullmatch(name)
        if name in ("self", "random") or is_an_id or self._numbered(name, sort) is not None:
            raise node.mistake(f"the name '{name}' is reserved")
        return name

    def name_at_birth(self, agent: int, name: str) -> None:
        self.names_at_birth[agent], self._born_as[name] = name, FIRST_AGENT + agent

    def forget_names_at_birth(self) -> None:
        self.names_at_birth, self._born_as = {}, {}

    def declare(self, node: Node, sort: str, agent_id: int = 0) -> int:
        """Give a new name its atom. Set `grid` before declaring places."""
        name = self.new_name(node, sort)
        if name in self.sorts.get(sort, ()) and sort != "symbol":
            raise node.mistake(f"the {sort} '{name}' is declared twice")
        if sort == "place":
            self.sorts[sort][name] = PLACE + self.place_count
            self.places.append(name)
        elif sort == "agent":
            self.sorts[sort][name] = FIRST_AGENT + agent_id
            self.agents[agent_id] = name
        else:
            self.add_word(name, sort)
        return self.sorts[sort][name]

    def add_predicate(self, name: str, sorts: Sequence[str]) -> int:
        if name in self.predicate_ids:
            raise BadInput(f"the predicate '{name}' is declared twice, or is built in")
        if name in self.attributes or name in self.formulas:
            raise BadInput(f"'{name}' is declared already, as an attribute or a formula")
        if len(self.predicates) == limits.PREDICATES:
            raise LimitExceeded(f"a world may have {len(self.predicates)} predicates at most")
        self.predicate_ids[name] = len(self.predicates)
        self.predicates.append(Predicate(name, tuple(sorts)))
        return self.predicate_ids[name]

    def add_attribute(self, attribute: Attribute) -> None:
        if attribute.name in self.predicate_ids:
            raise BadInput(f"'{attribute.name}' is a predicate already")
        self.add_predicate(attribute.name, attribute.sorts)
        del self.predicate_ids[attribute.name]
        self.attributes[attribute.name] = attribute

    def add_condition(self, text: str, variables: Scope, least_ids: int) -> int:
        """A predicate with no facts in the world. It comes after `seal`, and changes no other.

        As any wide predicate may, it can leave fewer ids for agents, down to `least_ids`.
        """
        name, tags = " ".join([text, *variables]), [_TAGS.get(s, WORD) for s in variables.values()]
        left = _ROOM - sum(self._bits[tag] for tag in tags if tag != AGENT)
        bits = self._bits | {AGENT: min(self._bits[AGENT], left // max(tags.count(AGENT), 1))}
        ids = min(self.most_agents, (1 << max(bits[AGENT], 0)) - 1) if AGENT in tags else None
        if left < 0 or (ids is not None and ids < min(least_ids, self.most_agents)):
            raise LimitExceeded("a mind cannot test this for so many agents and places at once")
        if ids and ids < self.most_agents:
            self.most_agents, self.births_limited_by = ids, text
        while any(each.name == name for each in self.predicates):
            name += "*"
        predicate = self.add_predicate(name, list(variables.values()))
        del self.predicate_ids[name]
        self.conditions[predicate] = text, list(variables)
        row = _layout(tags, bits)
        self.layouts = np.append(self.layouts, np.array([row], Layout))
        self._fields.append(list(zip(*row[:3], strict=True))[: row[3]])
        return predicate

    def find_condition(self, text: str) -> Term | None:
        """The term of a mind's condition that `show` would give this text for."""
        for predicate, (written, variables) in self.conditions.items():
            words, given = (re.findall(r"[()]|[^\s()]+", each) for each in (written, text))
            names = {
                word: name for word, name in zip(words, given, strict=False) if word in variables
            }
            if [names.get(word, word) for word in words] == given:
                pairs = zip(
                    map(names.__getitem__, variables), self.predicates[predicate].sorts, strict=True
                )
                atoms = [SELF if name == "self" else self.find(name, sort) for name, sort in pairs]
                if None not in atoms:
                    return Term(predicate, tuple(atom or 0 for atom in atoms))
        return None

    def attribute_of(self, predicate: int) -> Attribute | None:
        return self.attributes.get(self.predicates[predicate].name)

    def attribute_at(self, predicate: int) -> Attribute:
        """The same, for a predicate that is known to be one."""
        return self.attributes[self.predicates[predicate].name]

    def attribute_of_agents(self, node: Node, given: Container[Attribute]) -> Attribute:
        """A name in `:values`, which must not be among those that are given already."""
        attribute = node.lookup("attribute", self.attributes)
        if attribute.sorts != ("agent",):
            raise node.mistake(f"'{node}' is not an attribute of one agent")
        if attribute in given:
            raise node.mistake(f"{node} is given twice")
        return attribute

    def seal(self) -> None:
        """Lay out the facts. Agents get all the bits that the other sorts leave.

        A private predicate that would leave few has a width of its own, and is kept by row.
        """
        sizes = {PLACE: self.place_count, WORD: len(self.words), NUMBER: 1 << COUNT_BITS}
        bits = {tag: max(size - 1, 1).bit_length() for tag, size in sizes.items()}
        bits[AGENT] = INDEX_BITS
        all_tags = [[_TAGS.get(sort, WORD) for sort in p.sorts] for p in self.predicates]
        own: dict[int, int] = {}
        narrowest = ""
        for number, (predicate, tags) in enumerate(zip(self.predicates, all_tags, strict=True)):
            left = _ROOM - sum(bits[tag] for tag in tags if tag != AGENT)
            if left < tags.count(AGENT):
                raise LimitExceeded(f"the facts of '{predicate.name}' need over {_ROOM} bits")
            width = left // tags.count(AGENT) if AGENT in tags else INDEX_BITS
            is_wide = width < _ROOM // 2 or number == BuiltIn.BETRAYED
            if is_wide and predicate.name in self.private:
                own[number] = width
            elif width < bits[AGENT]:
                bits[AGENT], narrowest = width, predicate.name
        self.by_row, self.most_agents = set(own), (1 << bits[AGENT]) - 1
        self.births_limited_by = narrowest
        self._bits = bits
        widths = (bits | {AGENT: own.get(at, bits[AGENT])} for at in range(len(all_tags)))
        rows = list(map(_layout, all_tags, widths))
        self.layouts = np.array(rows, Layout)
        self._fields = [list(zip(*row[:3], strict=True))[: row[3]] for row in rows]

    def find(self, name: str, sort: str) -> int | None:
        atom = self.sorts[sort].get(name, self._born_as.get(name) if sort == "agent" else None)
        return self._numbered(name, sort) if atom is None else atom

    def _numbered(self, name: str, sort: str) -> int | None:
        if sort == "place" and (cell := _GRID_PLACE.fullmatch(name)):
            (x, y), (width, height) = map(int, cell.groups()), self.grid
            return PLACE + y * width + x if x < width and y < height else None
        if sort == "agent" and (number := _NUMBERED_AGENT.fullmatch(name)):
            return FIRST_AGENT + int(number[1]) if int(number[1]) < self.most_agents else None
        return None

    def atom(self, node: Node, sort: str) -> int:
        """A constant of the given sort."""
        if sort == "count":
            if isinstance(node, Number) and not node.value:
                cause = 'a count means "at least", so it starts at 1'
                raise node.mistake(f"{cause}; for none at all, write the (not …) of the fact")
            return NUMBER + node.integer(1, MOST_COUNT)
        atom = self.find(node.name(), sort)
        if atom is None:
            known = list(itertools.islice(self.sorts[sort], 10_000))
            mistake = self.unknown(node, sort, known)
            if sort == "place" and self.grid[0]:
                cells = f"p-0-0 to p-{self.grid[0] - 1}-{self.grid[1] - 1}"
                mistake = node.mistake(f"{mistake.cause.rstrip('?')}; the cells are {cells}")
            raise mistake
        return atom

    def predicate(self, node: Node) -> int:
        if node.word() not in self.predicate_ids:
            raise self.unknown(node, "predicate", self.predicate_ids)
        return self.predicate_ids[node.word()]

    def unknown(self, node: Node, what: str, known: Iterable[str]) -> Mistake:
        """A name that was declared as something else is misplaced, and not misspelt."""
        name = node.word()
        if what == "predicate" and (name in self.attributes or name in self.formulas):
            return node.mistake(f"'{name}' is a number, so compare it, as in (> ({name} …) 0)")
        for sort, names in self.sorts.items():
            if sort != "symbol" and name in names:
                return node.mistake(f"unknown {what} '{name}'; there is only the {sort} '{name}'")
        return node.mistake(unknown(what, name, known))

    def argument(self, node: Node, sort: str, scope: Scope) -> int | str:
        """A constant, `self`, or a variable, whose sort is noted in the scope."""
        if node.is_word("self") and sort == "agent":
            if "self" not in scope:
                raise node.mistake("'self' means nobody here")
            return SELF
        if not node.is_variable():
            return self.atom(node, sort)
        earlier = scope.setdefault(node.word(), sort)
        if earlier != sort and (earlier in _TAGS or sort in _TAGS):
            raise node.mistake(
                f"{node} is {indefinite(earlier)}, but {indefinite(sort)} is needed here"
            )
        return node.word()

    def term(self, node: Node, scope: Scope) -> Term:
        """Read `(predicate argument …)` or its `(not …)`. A count that is left out is 1."""
        form = node.form()
        if form.head == "not":
            inner = self.term(form.parts(1)[0][0], scope)
            return inner._replace(negated=not inner.negated)
        if form.head in _NOT_FACTS and form.head not in self.predicate_ids:
            raise form.mistake(f"only a fact or its (not …) may stand here, and not '{form.head}'")
        predicate = self.predicate(form.items[0])
        if predicate == BuiltIn.AT_THING and self._places_an_agent(form, scope):
            predicate = BuiltIn.AT_AGENT
        sorts = self.predicates[predicate].sorts
        form.options()
        nodes = form.arguments(len(sorts) - (sorts[-1:] == ("count",)), len(sorts))
        nodes += (Number(form.source, form.offset, Fraction(1)),) * (len(sorts) - len(nodes))
        pairs = zip(nodes, sorts, strict=True)
        return Term(int(predicate), tuple(self.argument(*pair, scope) for pair in pairs))

    def cell(self, node: Node, scope: Scope) -> Term:
        """Read `(attribute argument …)`."""
        form = node.form()
        attribute = self.attributes.get(form.head)
        if attribute is None:
            raise self.unknown(form.items[0], "attribute", self.attributes)
        pairs = zip(form.parts(len(attribute.sorts))[0], attribute.sorts, strict=True)
        return Term(attribute.predicate, tuple(self.argument(*pair, scope) for pair in pairs))

    def bound_argument(self, node: Node, sort: str, scope: Scope) -> int | str:
        """An argument that may use the variables of the scope, and no new one."""
        require_bound(node, [node.word()] if node.is_variable() else [], scope)
        return self.argument(node, sort, scope)

    def bound_term(self, node: Node, scope: Scope) -> Term:
        """A term that may use the variables of the scope, and no new one."""
        term = self.term(node, dict(scope))
        require_bound(node, term.variables, scope)
        return term

    def _places_an_agent(self, form: Form, scope: Scope) -> bool:
        who = form.arguments(2, 3)[0].word()
        named = self.find(who, "agent") is not None and who not in self.sorts["thing"]
        return who == "self" or scope.get(who) == "agent" or named

    def pack(self, term: Term, bindings: Mapping[str, Any] | None = None) -> Any:
        """A term's literal. With int64 columns of atoms for its variables, a column of literals."""
        literal: Any = (term.predicate << PREDICATE_SHIFT) + term.negated
        fields = self._fields[term.predicate]
        for argument, (_, mask, shift) in zip(term.arguments, fields, strict=False):
            atom = (bindings or {})[argument] if isinstance(argument, str) else argument
            if term.predicate in self.by_row and np.any(atom & INDEX > mask):
                name = self.predicates[term.predicate].name
                raise LimitExceeded(f"outside laws, '{name}' can name the first {mask:,} agents")
            literal = literal + ((atom & INDEX) << shift)
        return literal

    def unpack(self, literal: int) -> Term:
        literal = int(literal)
        predicate = literal >> PREDICATE_SHIFT
        atoms = [tag + (literal >> shift & mask) for tag, mask, shift in self._fields[predicate]]
        return Term(predicate, tuple(atoms), bool(literal & DENIED))

    def literal(self, node: Node, scope: Scope | None = None) -> int:
        """Read a term that has no variables."""
        term = self.term(node, dict(scope or {}))
        require_bound(node, term.variables, ())
        return int(self.pack(term))

    def name(self, atom: int | str) -> str:
        if isinstance(atom, str):
            return atom
        tag, index = atom & ~INDEX, atom & INDEX
        if tag == PLACE:
            width, height = self.grid
            named = index - width * height
            return self.places[named] if named >= 0 else f"p-{index % width}-{index // width}"
        if tag == AGENT:
            name = self.agents.get(index - 1) or self.names_at_birth.get(index - 1)
            return name or (f"#{index - 1}" if index else "self")
        return self.words[index] if tag == WORD else str(index)

    def show(self, term: Term | int) -> str:
        """A term or a literal, as it would be written."""
        predicate, arguments, negated = term if isinstance(term, Term) else self.unpack(term)
        if predicate in (BuiltIn.HOLDS, BuiltIn.AT_THING) and arguments[-1] == NUMBER + 1:
            arguments = arguments[:-1]
        text = f"({' '.join([self.predicates[predicate].name, *map(self.name, arguments)])})"
        if predicate in self.conditions:
            text, variables = self.conditions[predicate]
            names = dict(zip(variables, map(self.name, arguments), strict=True))
            text = _VARIABLE.sub(lambda found: names.get(found[0], found[0]), text)
        return f"(not {text})" if negated else text


def _layout(tags: list[int], bits: dict[int, int]) -> tuple[Any, ...]:
    place, agent = (tags.index(tag) if tag in tags else -1 for tag in (PLACE, AGENT))
    masks, shifts, shift = [0] * limits.ARITY, [0] * limits.ARITY, 1
    for position in sorted(range(len(tags)), key=lambda at: (at == place, -at)):
        masks[position], shifts[position] = (1 << bits[tags[position]]) - 1, shift
        shift += bits[tags[position]]
    return tags + [0] * (limits.ARITY - len(tags)), masks, shifts, len(tags), place, agent


def patterns(terms: Iterable[Term], variables: Sequence[str]) -> Any:
    """Terms as an array of `Pattern`, in which `variables[i]` is slot `i`."""
    rows = []
    for predicate, arguments, negated in terms:
        cells = [~variables.index(a) if isinstance(a, str) else a for a in arguments]
        rows.append((cells + [0] * (limits.ARITY - len(cells)), predicate, negated))
    return np.array(rows, Pattern)

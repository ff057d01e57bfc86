"""The effects of an action, sorted into what a mind believes of them and what the world does.

Goods and positions can be changed in the style of `:add` and `:del`, or in that of `:does`.
An action that says one change in both styles makes it once.
"""

from collections.abc import Sequence

from tickwork.core.forms import without_nots
from tickwork.core.notation.symbols import Scope, Term, Vocabulary
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.notation.terms import NUMBER, SELF, BuiltIn
from tickwork.minds.load.variable_sorts import written


class Effects:
    def __init__(
        self,
        vocabulary: Vocabulary,
        scope: Scope,
        add: Sequence[tuple[Node, Term]],
        delete: Sequence[tuple[Node, Term]],
        does: Sequence[Node],
    ) -> None:
        self._vocabulary, self._scope = vocabulary, scope
        self.does = list(does)
        self._said = {
            (form.head, *map(str, form.items[1 : 2 if form.is_form("remove") else 3]))
            for form in (node.form() for node in does)
        }
        self.believed: dict[bool, list[Term]] = {True: [], False: []}
        """What a mind takes it to add, and to delete."""
        self.made: dict[bool, list[Node]] = {True: [], False: []}
        """What the world adds and deletes, beside `does`."""
        self.tests: list[Term] = []
        self.is_hopeful = False
        for is_added, changes in (True, add), (False, delete):
            for node, term in changes:
                self._change(node, term, is_added)
        for move in (node.form() for node in does if node.is_form("move")):
            self._travel(move)

    def _change(self, node: Node, term: Term, is_added: bool) -> None:
        gains, fact = is_added != term.negated, without_nots(node)[0]
        verb = "put" if gains else "take"
        if term.predicate == BuiltIn.IS:
            raise node.mistake("an agent keeps its kind for life; use a fact for what can change")
        if term.predicate == BuiltIn.HOLDS:
            holder, thing, *count = fact.items[1:]
            return self._do(written(node, verb, thing, holder, *count))
        if term.predicate == BuiltIn.AT_AGENT:
            return self._position(fact, term._replace(negated=False), gains)
        self.believed[is_added].append(term)
        if term.predicate == BuiltIn.AT_THING and self._says(verb, *fact.items[1:3]):
            self.is_hopeful |= not gains or term.arguments[2] != NUMBER + 1
        else:
            self.made[is_added].append(node)

    def _position(self, fact: Form, term: Term, arrives: bool) -> None:
        (who, where), agent = fact.items[1:], term.arguments[0]
        if arrives:
            self._do(written(fact, "move", who, where))
        elif not any(said[:2] in [("move", str(who)), ("remove", str(who))] for said in self._said):
            raise fact.mistake("an agent leaves a place only by arriving at another, or by remove")
        if arrives or agent != SELF:
            self.believed[arrives].append(term)
        if isinstance(agent, str):
            self.tests.append(Term(0, (agent, SELF), True))

    def _travel(self, move: Form) -> None:
        """A mind believes where `move` puts it, as it would an `:add`."""
        who, where = move.parts(2)[0]
        is_known = str(where) in self._scope or self._vocabulary.find(str(where), "place")
        if who.is_word("self") and is_known:
            term = self._vocabulary.term(written(move, "at", who, where), self._scope)
            self.believed[True] += [term] * (term not in self.believed[True])

    def _says(self, verb: str, *names: Node) -> bool:
        return (verb, *map(str, names)) in self._said

    def _do(self, effect: Form) -> None:
        if not self._says(effect.head, *effect.items[1:3]):
            self._said.add((effect.head, *map(str, effect.items[1:3])))
            self.does.append(effect)

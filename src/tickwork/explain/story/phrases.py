"""Terms as English. Nothing here knows any world's words, only the shapes and sorts of terms."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node, Number
from tickwork.core.text import indefinite
from tickwork.explain.story.quantities import RELATIONS, quantity
from tickwork.language.attributes import AS_BUILT, NO_PATH, PATH_LENGTH

_PREPOSITIONS = ("at", "by", "for", "from", "in", "of", "on", "to", "with")
_PLACES_WITHOUT_ARTICLE = ("here", "there", "home")
_GAPS = {"?agent": "anyone", "?place": "any place", "?thing": "anything"}
"""How the trace writes what a question or a search leaves open."""
_MOST_LISTED = 6


class Predication(NamedTuple):
    subject: str
    verb: str
    """In the infinitive, or empty for an event, whose name is taken for a verb in the past."""
    rest: str
    denied: bool = False


class Phrases:
    """How terms read when `self` is these agents."""

    def __init__(self, vocabulary: Vocabulary, agents: Sequence[str]) -> None:
        self._vocabulary, self._is_plural = vocabulary, len(agents) > 1
        self.who = listed(list(map(capital, agents)), "and")

    def does(self, verb: str) -> str:
        """A verb whose subject is `self`."""
        return {"be": "are"}.get(verb, verb) if self._is_plural else third_person(verb)

    def noun(self, name: object) -> str:
        text = str(name)
        if text == "self":
            return self.who
        if text in _GAPS:
            return _GAPS[text]
        if self._is(text, "agent"):
            return capital(text)
        is_common = not re.search(r"\d", text) and text not in _PLACES_WITHOUT_ARTICLE
        return f"the {spaced(text)}" if is_common and self._is_a_site(text) else text

    def fact(self, term: Node, since: bool = False) -> str:
        """With `since`, a denial reads as the end of something."""
        clauses = self._clauses(term)
        return listed([f"{each.subject} {self._finite(each, since)}" for each in clauses], "and")

    def state(self, term: Node) -> str:
        """Facts about `self`, with that subject left out."""
        parts = [
            f"{each.subject} " * (each.subject != self.who) + self._finite(each, since=True)
            for each in self._clauses(term)
        ]
        return listed(parts, "and")

    def aim(self, term: Node, link: str = "") -> str:
        """As what is wanted or expected: "to be fed", or `link` and "the door to be open"."""
        aims = []
        for (verb, rest, denied), alike in itertools.groupby(self._clauses(term), lambda c: c[1:]):
            subjects = listed([clause.subject for clause in alike], "and")
            opening = [] if subjects == self.who else [link, subjects]
            aims.append(_words(*opening, "not" * denied, "to", verb or "have", rest))
        return listed(aims, "and")

    def step(self, term: Node, here: str | None = None) -> str:
        """In the infinitive, for one who stands `here`."""
        if not isinstance(term, Form) or not term.head:
            return str(term)
        head, rest = term.head, term.items[1:]
        if head == "go" and rest:
            return f"go to {self.noun(rest[0])}".replace("go to home", "go home")
        if head in ("tell", "ask") and len(rest) > 1:
            if rest[1].is_form(*self._vocabulary.attributes):
                cell = quantity(rest[1], self._vocabulary, self.noun)
                return f"{head} {self.noun(rest[0])} {cell}"
            link = "that" if head == "tell" else "whether"
            said = f"{link} {self.fact(rest[1])}" if isinstance(rest[1], Form) else "something new"
            return f"{head} {self.noun(rest[0])} {said}"
        if rest and str(rest[-1]) == here and head.split("-")[-1] not in _PREPOSITIONS:
            return _words(self._with_objects(head, rest[:-1], is_transitive=False), "there")
        return self._with_objects(head, rest, is_transitive=False)

    def deed(self, term: Node) -> str:
        verb, _, rest = self.step(term).partition(" ")
        return _words(self.does(verb), rest)

    def plan(self, steps: Sequence[Node]) -> str:
        """A journey is told by its end."""
        parts, here = [], None
        for is_a_journey, run in itertools.groupby(steps, lambda step: step.is_form("go")):
            if is_a_journey:
                *_, last = run
                parts.append(self.step(last))
                here = str(last.form().items[-1])
            else:
                parts += [self.step(step, here) for step in run]
        return _in_sequence(parts)

    def routine(self, steps: Sequence[Node]) -> str:
        """Steps whose objects are left open."""
        dangling = rf"-({'|'.join(_PREPOSITIONS)})$"
        return _in_sequence([spaced(re.sub(dangling, "", step.form().head)) for step in steps])

    def effect(self, term: Node) -> str:
        if isinstance(term, Form) and term.items and isinstance(term.items[0], Form):
            return listed(list(map(self.effect, term)), "and")
        if isinstance(term, Form) and term.items[1:] and (clause := self._outcome(term)):
            return f"{clause.subject} {self._finite(clause, since=True)}"
        return f"{re.sub(r'(?<= )self(?=[ )])', lambda _: self.who, str(term))} takes effect"

    def _outcome(self, effect: Form) -> Predication | None:
        """What one of truth's own effects does."""
        first, *rest = effect.items[1:]
        if effect.is_form("do"):
            return Predication(self.noun(first), "be", f"told to {self.plan(rest)}")
        match effect.head, [self.noun(each) for each in rest]:
            case "assert" | "retract", _:
                return self._clauses(first, denied=effect.head == "retract")[0]
            case "emit", []:
                return self._clauses(first)[0]
            case "cancel", []:
                return Predication(self.noun(first), "be", "told to stop")
            case "put" | "take", [holder, *_]:
                goods = _words(*[str(each) for each in rest[1:]] or ["1"], str(first))
                return Predication(holder, "gain" if effect.head == "put" else "lose", goods)
            case "set" | "add", [number] if first.is_form(*self._vocabulary.attributes):
                cell, is_fall = quantity(first, self._vocabulary, self.noun), number[0] == "-"
                if effect.head == "set":
                    return Predication(cell, "become", number)
                return Predication(cell, "fall" if is_fall else "rise", f"by {number.lstrip('-')}")
            case "spawn", [place, *_]:
                where = "somewhere" if place == "random" else f"at {place}"
                return Predication(indefinite(spaced(str(first))), "be", f"born {where}")
            case "remove", []:
                return Predication(self.noun(first), "be", "removed")
            case ("wander", []) | ("move", ["random"]):
                return Predication(self.noun(first), "move", "at random")
            case "move", [place]:
                return Predication(self.noun(first), "move", f"to {place}")
        return None

    def _is(self, name: object, sort: str) -> bool:
        if str(name) in _GAPS:
            return str(name) == f"?{sort}"
        return sort in self._vocabulary.sorts and self._vocabulary.find(str(name), sort) is not None

    def _is_a_site(self, name: object) -> bool:
        return self._is(name, "place") or self._is(name, "device")

    def _clauses(self, term: Node, denied: bool = False) -> list[Predication]:
        if not isinstance(term, Form) or not term.head:
            return [Predication("it", "be", str(term), denied)]
        head, rest = term.head, term.items[1:]
        if head == "not" and len(rest) == 1:
            return self._clauses(rest[0], not denied)
        if head == "and" and rest and not denied:
            return [clause for each in rest for clause in self._clauses(each)]
        if head == "or" and rest:
            either = listed([self.fact(each) for each in rest], "or")
            return [Predication("it", "be", f"so that {either}", denied)]
        if head == "=" and rest[0].is_form(PATH_LENGTH) and isinstance(rest[-1], Number):
            start, end = map(self.noun, rest[0].form().items[1:])
            paths = {NO_PATH: "no path", AS_BUILT: "no change to the paths"}
            path = paths.get(int(rest[-1].value), f"a path of length {rest[-1]}")
            return [Predication("there", "be", f"{path} from {start} to {end}", denied)]
        if head in RELATIONS and len(rest) == 2:
            left, right = (quantity(each, self._vocabulary, self.noun) for each in rest)
            return [Predication(left, "be", _words(RELATIONS[head], right), denied)]
        if head in self._vocabulary.attributes:
            cell = quantity(term, self._vocabulary, self.noun)
            return [Predication(cell, "be", "otherwise", denied)]
        return [self._built_in(head, rest, denied) or self._declared(head, rest, denied)]

    def _built_in(self, head: str, rest: Sequence[Node], denied: bool) -> Predication | None:
        if len(rest) < 2:
            return None
        first, second, *count = map(self.noun, rest)
        if head == "at" and self._is(rest[0], "thing"):
            is_none = denied and not count
            amount = "no" if is_none else _words(*count)
            return Predication(
                "there", "be", _words(amount, first, "at", second), denied != is_none
            )
        verb, objects = {
            "at": ("be", f"at {second}"),
            "is": ("be", indefinite(second)),
            "holds": ("hold", _words(*count, second)),
            "distressed": ("give", indefinite(second)),
            "betrayed": ("have", f"betrayed {second}"),
        }.get(head, ("", ""))
        return Predication(first, verb, objects, denied) if verb else None

    def _declared(self, head: str, rest: Sequence[Node], denied: bool) -> Predication:
        """A predicate whose first word ends in s is taken for a verb, and any other is a state."""
        subject = self.noun(rest[0]) if rest else "it"
        if rest and self._is(rest[0], "thing"):
            subject = f"the {subject}"
        if self._is(head, "event"):
            return Predication(subject, "", self._with_objects(head, rest[1:], False), denied)
        word = head.split("-")[0]
        is_a_verb = word == "can" or bool(rest[1:] and re.search(r"[^su]s$", word))
        phrase = self._with_objects(head, rest[1:], is_transitive=is_a_verb)
        if not is_a_verb:
            return Predication(subject, "be", phrase, denied)
        objects = phrase.removeprefix(word).strip()
        if word == "can":
            return Predication(subject, "be", f"able to {objects}", denied)
        return Predication(subject, infinitive(word), objects, denied)

    def _with_objects(self, head: str, objects: Sequence[Node], is_transitive: bool) -> str:
        """One object follows the words. Places are where it happens, and the rest are asides."""
        words, is_open = [spaced(head)], True
        takes_a_place = is_transitive or head.split("-")[-1] in _PREPOSITIONS
        for each in objects:
            if is_open and (takes_a_place or not self._is(each, "place")):
                words.append(self.noun(each))
            else:
                noun = self.noun(each)
                words.append(f"at {noun}" if self._is_a_site(each) else f"({noun})")
            is_open = False
        return _words(*words)

    def _finite(self, clause: Predication, since: bool) -> str:
        does = self.does if clause.subject == self.who else third_person
        verb, no = clause.verb, "no longer" if since else "not"
        if not verb:
            return _words("never" * clause.denied, clause.rest)
        if not clause.denied:
            return _words(does(verb), clause.rest)
        if verb == "be":
            return _words(does(verb), no, clause.rest)
        return _words(*([no, does(verb)] if since else [does("do"), no, verb]), clause.rest)


def third_person(verb: str) -> str:
    if verb in (irregular := {"be": "is", "have": "has"}):
        return irregular[verb]
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return verb + ("es" if re.search(r"(s|x|z|ch|sh|[^o]o)$", verb) else "s")


def infinitive(verb: str) -> str:
    if verb == "has":
        return "have"
    if re.search(r"..ies$", verb):
        return f"{verb[:-3]}y"
    return verb[:-2] if re.search(r"(ss|x|ch|sh|[dg]o)es$", verb) else verb[:-1]


def listed(phrases: Sequence[str], last_link: str, most: int = _MOST_LISTED) -> str:
    if len(phrases) > most:
        phrases = [*phrases[: most - 1], f"{len(phrases) - most + 1} more"]
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])}{',' * (last_link == 'then')} {last_link} {phrases[-1]}"


def spaced(name: str) -> str:
    return name.replace("-", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _in_sequence(steps: Sequence[str]) -> str:
    runs = [(step, len(list(run))) for step, run in itertools.groupby(steps)]
    parts = [_words(step, {1: "", 2: "twice"}.get(n, f"{n} times")) for step, n in runs]
    return listed(parts, "then", most=len(parts)) or "do nothing"


def _words(*words: str) -> str:
    return " ".join(filter(None, words))

"""Events as plain sentences. Nothing here knows any world's words, only the shapes of terms."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tickwork.core.errors import Mistake
from tickwork.core.reader import read_one
from tickwork.core.substrate import Event
from tickwork.core.syntax import Form, Node, Text
from tickwork.core.vocabulary import Vocabulary
from tickwork.world.model import words_in

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_BLAMED = {
    "sense": "blames the sense {culprit} for the belief that {fact}",
    "rule": "blames the rule {culprit} for the belief that {fact}",
    "informant": "blames {culprit} for the belief that {fact}",
    "world": "decides that the world has changed since it seemed that {fact}",
}
_HINDRANCES = {
    "lost-claim": "another is quicker",
    "shut": "the way is shut",
    "full": "there is no room",
}


class Line(NamedTuple):
    tick: int
    picture: str
    sentence: str


class _Telling:
    """One event, with the phrases that its term can be turned into."""

    def __init__(self, event: Event, vocabulary: Vocabulary) -> None:
        self.event, self._vocabulary = event, vocabulary
        self.who = _capital(str(event.get("agent") or "the world"))
        self.name = str(event.get("term") or "")
        self.term = _parse(self.name)

    def __getitem__(self, key: str) -> str:
        """A field of the event, or a phrase, for `str.format_map`."""
        phrases: dict[str, Callable[[], str]] = {
            "fact": lambda: self._fact(self.term),
            "aim": lambda: self._aim(self.term),
            "step": lambda: self._step(self.term),
            "steps": lambda: _listed([self._step(_parse(s)) for s in self.event["steps"]], "then"),
            "blamed": lambda: _BLAMED[self.event["verdict"]].format_map(self),
            "does": lambda: " ".join(self.event["does"]),
            "state": lambda: self._fact(self.term).removeprefix(f"{self.who} "),
            "object": lambda: self._noun(self.term.form().items[-1]),
            "routine": lambda: _listed(
                [each.form().head for each in self.term.form().items[1:]], "then"
            ),
            "hindrance": lambda: (
                self.event.get("reason")
                or _HINDRANCES.get(self.event.get("why", ""), "nothing comes of it")
            ),
            "term": lambda: self.name,
        }
        return phrases[key]() if key in phrases else self._noun(self.event[key])

    def variant(self) -> str:
        """The key of the sentence that suits it, which may be narrower than its kind."""
        kind, source = str(self.event["event"]), str(self.event.get("source"))
        if kind == "percept" and self._vocabulary.find(source, "agent") is not None:
            return "percept from another"
        if kind == "percept" and source == "body" and self["fact"].startswith(f"{self.who} "):
            return "percept of self"
        head = next(iter(self.term), "") if isinstance(self.term, Form) else ""
        narrower = f"{kind} {self.event.get('act', head)}"
        return narrower if narrower in _SENTENCES else kind

    def pictures(self) -> Iterator[str]:
        """Those of the term's head and then of its arguments, as the world file gave them."""
        names = [*(word.value for word in words_in([self.term])), str(self.event.get("to"))]
        return (self._vocabulary.emoji[name] for name in names if name in self._vocabulary.emoji)

    def _noun(self, name: object) -> str:
        if str(name) == "self":
            return self.who
        return _capital(str(name)) if str(name) in self._vocabulary.sorts["agent"] else str(name)

    def _fact(self, term: Node, denied: bool = False) -> str:
        if not isinstance(term, Form) or not term.items:
            return str(term)
        head, *rest = term.items
        if head.is_word("not") and len(rest) == 1:
            return self._fact(rest[0], not denied)
        if head.is_word("and") and not denied:
            return _listed([self._fact(each) for each in rest], "and")
        nouns, no = [self._noun(each) for each in rest], "not " * denied
        if head.is_word("at") and rest[1:] and str(rest[0]) in self._vocabulary.sorts["thing"]:
            amount = "no " if denied and not rest[2:] else "".join(f"{no}{n} " for n in nouns[2:])
            return f"there is {amount}{nouns[0]} at {nouns[1]}"
        if head.is_word("holds"):
            nouns[1:] = reversed(nouns[1:])
        if head.is_word("distressed") and len(nouns) == 2:
            return f"{nouns[0]} gives {'no' if denied else 'a'} {nouns[1]}"
        subject, *objects = nouns or ["it"]
        return " ".join([subject, _verb(str(head), bool(objects), denied), *objects])

    def _aim(self, term: Node) -> str:
        fact, about_self = self._fact(term), f"{self.who} is "
        is_a_state = fact.startswith(about_self) and not term.is_form("and")
        return f"to be {fact.removeprefix(about_self)}" if is_a_state else f"to see that {fact}"

    def _step(self, term: Node) -> str:
        if not isinstance(term, Form) or not term.items:
            return str(term)
        head, *rest = term.items
        places = [e for e in rest if self._vocabulary.find(str(e), "place") is not None]
        words = [str(head), *(self._noun(each) for each in rest if each not in places)]
        if places:
            words += ["to" if head.is_word("go") else "at", _listed(list(map(str, places)), "and")]
        return " ".join(words)


_SENTENCES = {
    "percept": ("👀", "notices, by {source}, that {fact}"),
    "percept of self": ("👀", "{state}"),
    "percept from another": ("👂", "hears from {source} that {fact}"),
    "goal": ("🎯", "wants {aim}"),
    "stall": ("🤔", "stops to think how {aim}"),
    "no-plan": ("🤷", "knows no way {aim}"),
    "react": ("⚡", "reacts: {term}"),
    "plan": ("💡", "plans to {steps}"),
    "act": ("👣", "sets out to {step}"),
    "act go": ("👣", "sets out for {object}"),
    "act wander": ("👣", "wanders about"),
    "done": ("✅", "manages to {step}"),
    "done go": ("👣", "arrives at {object}"),
    "done wander": ("👣", "wanders to {to}"),
    "failed": ("❌", "tries to {step}, but {hindrance}"),
    "spawn": ("🐣", "appears, as a new {term}"),
    "remove": ("💀", "is gone"),
    "surprise": ("😲", "is surprised, having expected that {fact}"),
    "blame": ("👉", "{blamed}"),
    "leak": ("💢", "lets slip a {term}"),
    "say": ("💬", "tells {to} that {fact}"),
    "say ask": ("💬", "asks {to} whether {fact}"),
    "say teach": ("💬", "teaches {to} {term}"),
    "fault": ("⚠️", "has a fault in a program, at line {line}: {term}"),
    "learn": ("📘", "learns {term} ({provenance})"),
    "learn macro": ("📘", "remembers how to {routine}"),
    "forget": ("🍂", "forgets {term}"),
    "law": ("📜", "follows the law {term}: {does}"),
    "read": ("📨", "reads, by {channel} from {sender}, that {fact}"),
    "overhear": ("👂", "overhears {sender} tell {recipient}, by {channel}, that {fact}"),
    "payment": ("💸", "moves {amount} from {source} to {to} ({outcome})"),
    "automation": ("🤖", "has {term} run on {on}"),
    "filing": ("📁", "delivers a filing of {term} about {subject} to {desk}"),
    "alarm": ("🚨", "sees {observer} raise the alarm {term} about {subject}"),
    "effect": ("🌍", "changes: {term}"),
    "refused": ("🚫", "refuses {term}: {reason}"),
}
_ABOUT_THE_MIND = frozenset({"stall", "no-plan", "plan", "failed", "surprise", "blame"})
"""Their own pictures say more than those of their terms."""


def tell(event: Event, vocabulary: Vocabulary) -> Line:
    telling, kind = _Telling(event, vocabulary), str(event["event"])
    picture, template = _SENTENCES.get(telling.variant(), ("🔹", None))
    sentence = _in_general(telling)
    if template:
        with contextlib.suppress(LookupError, Mistake):
            sentence = f"{telling.who} {template.format_map(telling)}."
    if kind not in _ABOUT_THE_MIND:
        picture = next(telling.pictures(), picture)
    return Line(event["tick"], printable(vocabulary.emoji.get(kind, picture)), printable(sentence))


def printable(text: str) -> str:
    """Text from a file, with nothing in it that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def _in_general(telling: _Telling) -> str:
    """A sentence for an event of any kind, from whatever fields it has."""
    event = telling.event
    extra = (key for key in event if key not in ("tick", "agent", "event", "term"))
    details = ", ".join(f"{key} {event[key]}" for key in extra if event[key] is not None)
    happening = " ".join(filter(None, [event["event"], telling.name, details and f"({details})"]))
    return f"{telling.who}: {happening}."


def _parse(text: str) -> Node:
    try:
        return read_one(text)
    except Mistake as mistake:
        return Text(mistake.source, 0, text)


def _verb(head: str, has_object: bool, denied: bool) -> str:
    """A predicate that ends in s is taken for a verb, and any other for an adjective."""
    if head == "is":
        return "is not a" if denied else "is a"
    if has_object and head.endswith("s"):
        return f"does not {'have' if head == 'has' else head[:-1]}" if denied else head
    return f"is not {head}" if denied else f"is {head}"


def _listed(phrases: Sequence[str], last_link: str) -> str:
    if len(phrases) < 2:
        return phrases[0] if phrases else "do nothing"
    return f"{', '.join(phrases[:-1])}{',' * (last_link == 'then')} {last_link} {phrases[-1]}"


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]

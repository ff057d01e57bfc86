"""Events as plain sentences."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tickwork.core.errors import Mistake
from tickwork.core.forms import words_in
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.syntax import Form, Node, Text
from tickwork.core.substrate import Event
from tickwork.core.text import counted, indefinite, printable
from tickwork.explain.story.phrases import Phrases, capital, listed, spaced

_SENTENCES = {
    "percept": ("👀", "{who} <notice>, by {source}, that {fact}"),
    "percept of self": ("👀", "{who} {state}"),
    "percept of own": ("👀", "{fact}"),
    "percept from another": ("👂", "{who} <hear> from {source} that {fact}"),
    "goal": ("🎯", "{who} <want> {aim}"),
    "stall": ("🤔", "{who} <stop> to think of a way {way}"),
    "stall wanted": ("🤔", "{who} <want> {aim}, and <stop> to think"),
    "no-plan": ("🤷", "{who} <know> no way {way}"),
    "no-plan wanted": ("🤷", "{who} <want> {aim}, but <know> no way"),
    "no-plan awaits": ("⏳", "{who} <want> {aim}, and <wait> for {awaits}, which is reserved"),
    "gave-up": ("😵", "{who} <give> up, for now, thinking of a way {way}"),
    "gave-up wanted": ("😵", "{who} <want> {aim}, but <give> up thinking how, for now"),
    "plan": ("💡", "{who} <plan>{from_habit} to {steps}"),
    "plan wanted": ("💡", "{who} <want> {aim}, and <plan>{from_habit} to {steps}"),
    "plan repeated": ("💡", "{who} <want> {aim}, and <plan>{from_habit} to do as before"),
    "hold-back": ("✋", "{who} <know> no way {way} without neglecting {kept}"),
    "react": ("⚡", "{who} <react> at once: {words}"),
    "react late": ("⚡", "{who} <turn> to the news that {trigger}: {words}"),
    "overlook": ("🙈", "{who} <have> too much to attend to, and <overlook> that {trigger}"),
    "stop": ("🛑", "{who} <break> off, and <do> not {step}"),
    "stop futile": ("🛑", "{who} <see> that it is no use to {step}, and <stop>"),
    "resume": ("🔁", "{who} <go> back to {step}, with {left} to go"),
    "reserve": ("📌", "{who} <reserve> {claim}"),
    "release": ("📌", "{who} <release> {claim}"),
    "outbid": ("📌", "{who} <learn> that {holder} has reserved {claim}, and <think> again"),
    "explore": ("🔦", "{who} <go> to look whether {fact}"),
    "explore anywhere": ("🔦", "{who} <go> to look for {sought}"),
    "act": ("👣", "{who} <set> out to {step}"),
    "act go": ("👣", "{who} <set> out for {object}"),
    "act wander": ("👣", "{who} <wander> about"),
    "done": ("✅", "{who} {deed}"),
    "done felt": ("✅", "{who} {deed}, and so {felt}"),
    "done go": ("👣", "{who} <arrive> at {object}"),
    "done wander": ("👣", "{who} <wander> to {to}"),
    "failed": ("❌", "{who} <try> to {step}, but {hindrance}"),
    "spawn": ("🐣", "{who} <appear>, as a new {term}"),
    "remove": ("💀", "{who} <be> gone"),
    "surprise": ("😲", "{who} <be> surprised, having expected {aim}"),
    "surprise found": ("😲", "{who} <be> surprised to find that {found}"),
    "blame sense": ("👉", "{who} <blame> the sense of {culprit} for the false belief that {fact}"),
    "blame rule": ("👉", "{who} <blame> the rule {culprit}, which implied that {fact}"),
    "blame informant": ("👉", "{who} <blame> {culprit} for the false belief that {fact}"),
    "blame world": ("👉", "{who} <blame> nobody, and <decide> that the world has changed"),
    "leak": ("💢", "{who} <let> slip {a_term}"),
    "say": ("💬", "{who} <tell> {to} that {fact}"),
    "say ask": ("💬", "{who} <ask> {to} whether {fact}"),
    "say teach": ("💬", "{who} <teach> {to} {term}"),
    "fault": ("⚠️", "{who} <have> a fault in a program, at line {line}: {term}"),
    "learn": ("📘", "{who} <learn>{whence} the rule {term}"),
    "learn macro": ("📘", "{who} <learn>{whence} a habit: {routine}"),
    "learn symbol": ("📘", "{who} <learn>{whence} to hide {a_symbol}"),
    "learn brings": ("📘", "{who} <learn>{whence} that {a_symbol} is a way {brings}"),
    "forget": ("🍂", "{who} <forget> {term}"),
    "forget macro": ("🍂", "{who} <lose> a habit: {routine}"),
    "law times": ("📜", "{words}, {times} times. For one, {does}"),
    "law": ("📜", "{words}: {does}"),
    "code": ("🐍", "At {term}, {does}"),
    "read": ("📨", "{who} <read>, by {channel} from {sender}, that {fact}"),
    "read forged": (
        "🎭",
        "{who} <read>, by {channel} from {author} posing as {sender}, that {fact}",
    ),
    "overhear": ("👂", "{who} <overhear> {sender} tell {recipient}, by {channel}, that {fact}"),
    "payment": ("💸", "a payment of {amount} from {source} to {to} is due ({outcome})"),
    "payment paid": ("💸", "a payment of {amount} goes from {source} to {to}"),
    "automation": ("🤖", "{who} <run> {term} on {on}"),
    "filing": ("📁", "a filing about {subject} ({term}) reaches the desk {desk}"),
    "alarm": ("🚨", "the {observing} raises an alarm about {subject}: {words}"),
    "effect": ("🌍", "now {effect}"),
    "refused": ("🚫", "the world refuses {term}: {reason}"),
}
"""By kind of event, or by kind and a detail. A <verb> agrees with the agents."""

_DETAILS = ("awaits", "times", "repeated", "wanted", "felt", "found", "late", "brings", "symbol")
"""Fields that call for another sentence by being there. The first that has one is used."""

_ABOUT_THE_MIND = frozenset(
    {
        "stall",
        "no-plan",
        "gave-up",
        "plan",
        "failed",
        "surprise",
        "blame",
        "learn",
        "forget",
        "stop",
        "hold-back",
    }
)
"""Their own pictures say more than those of their terms."""

_HINDRANCES = {
    "lost-claim": "another is quicker",
    "shut": "no open path leads straight there",
    "full": "there is no room",
}


class Line(NamedTuple):
    tick: int
    picture: str
    sentence: str


class _Telling:
    """One event, with the phrases that its fields can be turned into."""

    def __init__(self, event: Event, vocabulary: Vocabulary, agents: Sequence[str]) -> None:
        self.event, self._vocabulary = event, vocabulary
        self._say = Phrases(vocabulary, agents)
        self._name = str(event.get("term") or "")
        self._term = _parse(self._name)
        self._term_items = self._term.items if isinstance(self._term, Form) else ()

    def __getitem__(self, key: str) -> str:
        """A phrase, or else a field of the event, for `str.format_map`."""
        event, say, term = self.event, self._say, self._term
        phrases: dict[str, Callable[[], str]] = {
            "who": lambda: say.who,
            "term": lambda: self._name,
            "a_term": lambda: indefinite(self._name),
            "words": lambda: spaced(self._name),
            "fact": lambda: say.fact(term),
            "state": lambda: say.state(term),
            "aim": lambda: say.aim(term),
            "way": lambda: say.aim(term, "for"),
            "step": lambda: say.step(term),
            "deed": lambda: say.deed(term),
            "effect": lambda: say.effect(term),
            "object": lambda: say.noun(term.form().items[-1]),
            "sought": lambda: say.noun(term.form().items[1]),
            "routine": lambda: say.routine(term.form().items[1:]),
            "steps": lambda: say.plan([_parse(step) for step in event["steps"]]),
            "does": lambda: listed([say.effect(_parse(each)) for each in event["does"]], "and"),
            "felt": lambda: say.state(_parse(event["felt"])),
            "found": lambda: say.fact(_parse(event["found"])),
            "brings": lambda: say.aim(_parse(event["brings"]), "for"),
            "trigger": lambda: say.fact(_parse(event["trigger"])),
            "kept": lambda: spaced(event["keeps"]),
            "claim": lambda: say.noun(self._name),
            "left": lambda: counted(event["left"], "tick"),
            "a_symbol": lambda: indefinite(event["symbol"]),
            "observing": lambda: spaced(event["observer"]),
            "from_habit": lambda: ", from habit," * (event.get("by") == "macro"),
            "whence": lambda: f" from {self['source']}" if "source" in event else "",
            "hindrance": lambda: (
                event.get("reason") or _HINDRANCES.get(event.get("why", ""), "nothing comes of it")
            ),
        }
        return phrases[key]() if key in phrases else say.noun(event[key] or "nobody")

    def variant(self) -> str:
        """The key of the sentence that suits it, which may be narrower than its kind."""
        event, kind = self.event, str(self.event["event"])
        if kind == "percept" and self._vocabulary.find(str(event.get("source")), "agent"):
            return "percept from another"
        if kind == "percept" and event.get("source") == "body":
            if self["fact"].startswith(f"{self['who']}'s "):
                return "percept of own"
            return "percept of self" if self["fact"].startswith(f"{self['who']} ") else kind
        if kind == "explore" and self._name.startswith("(at ") and "?place" in self._name:
            return "explore anywhere"
        if kind == "read" and event["author"] != event["sender"]:
            return "read forged"
        details = [
            *(str(head) for head in self._term_items[:1] if "act" not in event),
            *(event.get(field) for field in ("act", "verdict", "outcome", "cause")),
            *(field for field in _DETAILS if field in event),
        ]
        return next((f"{kind} {each}" for each in details if f"{kind} {each}" in _SENTENCES), kind)

    def sentence(self, template: str) -> str:
        agreeing = re.sub(r"<(\w+)>", lambda verb: self._say.does(verb[1]), template)
        return f"{capital(agreeing.format_map(self))}."

    def in_general(self) -> str:
        """A sentence for an event of any kind, from whatever fields it has."""
        event = self.event
        extra = (key for key in event if key not in ("tick", "agent", "event", "term"))
        details = ", ".join(f"{key} {event[key]}" for key in extra if event[key] is not None)
        parts = [event["event"], self._name, details and f"({details})"]
        return f"{self['who']}: {' '.join(filter(None, parts))}."

    def pictures(self) -> Iterator[str]:
        """Those of the term's head, its arguments and what came of it, as the world gave them."""
        after = [_parse(str(self.event[key])) for key in ("to", "felt") if key in self.event]
        names = (word.value for node in [self._term, *after] for word in words_in([node]))
        return (self._vocabulary.emoji[name] for name in names if name in self._vocabulary.emoji)


def tell(event: Event, vocabulary: Vocabulary, agents: Sequence[str] = ()) -> Line:
    """With `agents`, the event is told as happening to each of them alike."""
    telling = _Telling(event, vocabulary, agents or [str(event.get("agent") or "the world")])
    picture, template = _SENTENCES.get(telling.variant(), ("🔹", None))
    sentence, kind = telling.in_general(), str(event["event"])
    if template:
        with contextlib.suppress(LookupError, Mistake):
            sentence = telling.sentence(template)
    if kind not in _ABOUT_THE_MIND:
        picture = next(telling.pictures(), picture)
    return Line(event["tick"], printable(vocabulary.emoji.get(kind, picture)), printable(sentence))


def _parse(text: str) -> Node:
    try:
        return read_one(text)
    except Mistake as mistake:
        return Text(mistake.source, 0, text)

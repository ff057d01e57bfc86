"""Which events are worth telling. The trace has everything, and a story has what is new."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence

from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.substrate import Event
from tickwork.explain.story.sentences import Line, tell

_MOST_REMEMBERED = 1000
_MOST_FELT = 3
_MOST_FIRINGS = 12
_MOST_IN_A_RUN, _RUN_GAP = 2, 8
"""Changes to one subject form a run while they come within so many ticks. Its start is told."""
_MOST_GROUPED = 32
"""With more agents than this in a tick, each is told of alone."""
_SMALL_MAP = 100
"""With more places than this, there is too much in view for all of it to be told."""
_NAME = re.compile(r"(?<=[ (])(?!\d+[ )])[^ ()]+")
"""Any word of a term but a count."""
_WALKS = ("(go ", "(wander)")
_THOUGHTS = ("stall", "no-plan", "gave-up", "hold-back", "plan")
_OUTWARD = ("effect", "refused", "law", "code", "spawn", "remove", "done", "say", "read", "alarm")
_RECURRING = ("payment", "automation")


class Narrator:
    def __init__(self, vocabulary: Vocabulary, is_brief: bool = False) -> None:
        """A brief story has what happens, and leaves out walks, percepts and thoughts."""
        self._vocabulary, self._is_brief = vocabulary, is_brief
        self._threads: dict[str | None, _Thread] = defaultdict(lambda: _Thread(vocabulary))

    def lines(self, events: Sequence[Event]) -> Iterator[Line]:
        """The story of one tick."""
        events, by_agent = list(_summing_up_laws(events)), defaultdict(list)
        for event in events:
            by_agent[event.get("agent")].append(event)
        stories = {agent: self._threads[agent].edit(own) for agent, own in by_agent.items()}
        if self._is_brief:
            stories = {agent: list(filter(_is_outward, own)) for agent, own in stories.items()}
        for event in events:
            if event["event"] == "remove":
                self._threads.pop(event.get("agent"), None)
        for are_causes in (True, False):
            cast = dict.fromkeys(e.get("agent") for e in events if _is_cause(e) == are_causes)
            parts = {who: [e for e in stories[who] if _is_cause(e) == are_causes] for who in cast}
            for event, agents in _in_chorus(parts):
                yield tell(event, self._vocabulary, agents)


def _summing_up_laws(events: Sequence[Event]) -> Iterator[Event]:
    """A law that fires all over the map, and for no agent, gets one line."""
    firings = Counter(e["term"] for e in events if e["event"] == "law" and not e.get("agent"))
    untold = dict(firings)
    for event in events:
        if event["event"] != "law" or event.get("agent") or firings[event["term"]] <= _MOST_FIRINGS:
            yield event
        elif count := untold.pop(event["term"], 0):
            yield event | {"times": f"{count:,}"}


class _Thread:
    """One agent's story, and what the reader knows of it already."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._things = vocabulary.sorts["thing"]
        self._vocabulary = vocabulary
        self._told: dict[str, object] = {}
        """The last that was said on each subject."""
        self._runs: dict[str, tuple[int, int]] = {}
        """For each subject, the tick of its last change and the length of the run."""

    def edit(self, events: list[Event]) -> list[Event]:
        if len(self._told) > _MOST_REMEMBERED:
            self._told.clear()
            self._runs.clear()
        is_still_walking = bool(_terms(events, "act", _WALKS))
        begun = _terms(events, "act")
        events = [_with_lateness(_of_self(event)) for event in events]
        worth_saying = set(map(id, _without_echoes(events, is_first=not self._told)))
        # The reader knows a percept that is left out, so it is remembered as told.
        events = [e for e in events if id(e) in worth_saying or e["event"] == "percept"]
        spent = set(filter(self._is_fewer, _terms(events, "percept", ("(holds self ",))))
        news = [e for e in filter(self._is_news, events) if id(e) in worth_saying]
        if self._vocabulary.place_count > _SMALL_MAP:
            news = self._without_scenery(news)
        news = self._fold_thoughts(news)
        news = _join_percepts(self._fold_deed(self._fold_moves(_fold_surprises(news)), spent))
        if self._vocabulary.place_count > _SMALL_MAP:
            news = [e for e in news if not (e["event"] == "done" and self._is_routine(e, begun))]
        is_only_a_step = len(news) == 1 and _terms(news, "done", _WALKS) and is_still_walking
        return [] if is_only_a_step else news

    def _changes(self, subject: str, value: object) -> bool:
        before, self._told[subject] = self._told.get(subject), value
        return before != value

    def _is_news(self, event: Event) -> bool:
        kind, term = event["event"], str(event.get("term"))
        if kind == "stop":
            return not term.startswith(_WALKS)
        if kind == "explore":
            return self._changes("looking", term)
        if kind in ("act", "react", "plan") and self._changes("wandering", term == "(wander)"):
            return term == "(wander)" or kind != "act"
        if kind == "done" and term.startswith(_WALKS):
            return self._changes("at self", f"(at self {event.get('to') or term[4:-1]})")
        if kind in _RECURRING:
            return self._changes(f"{kind} {term}", _content(event))
        if kind == "leak":
            return self._changes("leak", term)
        if kind == "percept" and "happened" not in event:
            words = _NAME.findall(term.removeprefix("(not "))
            is_whereabouts = words[:1] == ["at"] and words[1] not in self._things
            subject = " ".join(words[:2] if is_whereabouts else words)
            if (is_whereabouts or words[:1] == ["="]) and self._is_sensed(event):
                subject = subject if is_whereabouts else term.rpartition(" ")[0]
                return self._changes(subject, term) and self._starts_run(subject, event["tick"])
            return self._changes(subject, term)
        return kind != "act"

    def _is_sensed(self, event: Event) -> bool:
        source = str(event.get("source"))
        return source != "body" and not self._vocabulary.find(source, "agent")

    def _without_scenery(self, events: list[Event]) -> list[Event]:
        """What is sensed at a place is told only if it is part of something else that happens."""
        matters = (e for e in events if e["event"] not in ("percept", "done"))
        said = (
            [event.get("term"), event.get("trigger"), *event.get("steps", ())] for event in matters
        )
        terms = (str(term) for each in said for term in each if not str(term).startswith(_WALKS))
        names = {name for term in terms for name in _NAME.findall(term)}

        def is_scenery(event: Event) -> bool:
            if event["event"] != "percept" or "happened" in event or not self._is_sensed(event):
                return False
            words = _NAME.findall(event["term"])
            places = {word for word in words if self._vocabulary.find(word, "place") is not None}
            return bool(places) and names.isdisjoint(self._agents_in(event["term"]) or places)

        return [event for event in events if not is_scenery(event)]

    def _agents_in(self, term: str) -> set[str]:
        words = _NAME.findall(term)
        return {w for w in words if w != "self" and self._vocabulary.find(w, "agent") is not None}

    def _is_routine(self, deed: Event, begun: list[str]) -> bool:
        """Of a deed that is done several times over, and to nobody, only the last is told."""
        is_again = deed["term"] in begun and not deed["term"].startswith(_WALKS)
        return is_again and not self._agents_in(deed["term"])

    def _fold_deed(self, events: list[Event], spent: set[str]) -> list[Event]:
        """A deed is told together with what the body gained by it.

        If it is done to another, a value that is not about that one is more likely their doing.
        """
        deed = next((event for event in events if event["event"] == "done"), None)
        if not deed or deed["term"].startswith(_WALKS):
            return events
        others = self._agents_in(deed["term"])
        felt = [
            event
            for event in events
            if event.get("source") == "body"
            and not (event["term"].startswith("(= ") and others - self._agents_in(event["term"]))
        ]
        changes = [event["term"] for event in felt if "happened" not in event]
        gains = [term for term in changes if not term.startswith("(not ") and term not in spent]
        told = deed | {"felt": _conjunction(gains[:_MOST_FELT])} if gains else deed
        return [told if event is deed else event for event in events if event not in felt]

    def _is_fewer(self, term: str) -> bool:
        """Whether it says that the agent holds less of a thing than the reader last heard."""
        before = str(self._told.get(" ".join(_NAME.findall(term))))
        return _count_held(before) > _count_held(term) > 0

    def _starts_run(self, subject: str, tick: int) -> bool:
        """A walker or a number that keeps changing before one's eyes soon stops being news."""
        last, length = self._runs.get(subject, (tick, 1))
        length = 1 if tick - last > _RUN_GAP else length + (tick > last)
        self._runs[subject] = tick, length
        return length <= _MOST_IN_A_RUN

    def _fold_moves(self, events: list[Event]) -> list[Event]:
        """Where someone is seen to be says where they are not."""
        found = {term.split()[1] for term in _terms(events, "percept", ("(at ",))}
        left = tuple(f"(not (at {who} " for who in found if who not in self._things)
        return [event for event in events if not _terms([event], "percept", left)]

    def _fold_thoughts(self, events: list[Event]) -> list[Event]:
        """A goal shares a sentence with what came of it. Being stuck still is not news."""
        answered = {
            *_terms(events, "plan"),
            *_terms(events, "no-plan"),
            *_terms(events, "gave-up"),
            *_terms(events, "hold-back"),
        }
        wanted, folded = _terms(events, "goal"), []
        considered = answered.union(_terms(events, "stall"))
        for event in events:
            kind, term = event["event"], str(event.get("term"))
            subject = f"way {term}"
            if kind not in _THOUGHTS:
                is_implied = kind == "percept" and term in map(_denial, wanted)
                folded += [] if is_implied or (kind == "goal" and term in considered) else [event]
                continue
            event = event | {"wanted": True} if term in wanted else event
            if kind == "stall":
                folded += [] if term in answered or self._is_stuck(subject) else [event]
            elif self._changes(subject, event.get("steps", event.get("awaits", ""))):
                folded.append(event)
            elif kind == "plan":
                folded.append(event | {"repeated": True} if term in wanted else event)
            if kind == "plan":
                self._told.pop("leak", None)
                self._told.pop("looking", None)
        return folded

    def _is_stuck(self, subject: str) -> bool:
        """What was last told of a goal is its plan's steps, or else the name of what it awaits."""
        return isinstance(self._told.get(subject), str)


def _is_outward(event: Event) -> bool:
    return event["event"] in _OUTWARD and not _terms([event], "done", _WALKS)


def _is_cause(event: Event) -> bool:
    """What was done is told for everybody, before what anybody makes of it."""
    return event["event"] in ("effect", "refused", "done", "failed")


def _with_lateness(event: Event) -> Event:
    """A reaction whose trigger had to wait says which it was."""
    is_late = event["event"] == "react" and event["perceived"] < event["tick"]
    return event | {"late": True} if is_late else event


def _of_self(event: Event) -> Event:
    """A law's effects, with `self` for its agent as in every other term."""
    if event["event"] not in ("law", "code") or not event.get("agent"):
        return event
    name = re.compile(rf"(?<= ){re.escape(event['agent'])}(?=[ )])")
    return event | {"does": [name.sub("self", effect) for effect in event["does"]]}


def _without_echoes(events: list[Event], is_first: bool) -> Iterator[Event]:
    """Leave out what another line says better, and what a mind feels of itself at birth."""
    read = _terms(events, "read")
    decreed = [effect for event in events for effect in event.get("does", ())]
    is_newborn = (
        is_first and not _terms(events, "done") and _terms(events, "percept", ("(at self ",))
    )
    for event in events:
        kind, term = event["event"], str(event.get("term"))
        if kind == "percept" and event.get("source") == "body":
            effect = (
                f"(retract {_denial(term)})" if term.startswith("(not ") else f"(assert {term})"
            )
            is_echo = effect in decreed or "(distressed self " in term
            is_echo |= bool(is_newborn) and "(at self " not in term
        elif kind == "percept":
            is_echo = term in read or term.removeprefix("(not ").startswith("(is ")
        elif kind in ("learn", "forget"):
            is_echo = term.startswith("(macro ") and term.count("(") == 2
        elif kind == "release":
            is_echo = bool(_terms(events, "done"))
        else:
            is_echo = kind == "done" and term.startswith(("(tell ", "(ask "))
        if not is_echo:
            yield event


def _fold_surprises(events: list[Event]) -> list[Event]:
    """A surprise is told together with the percept that caused it."""
    found = {_denial(term) for term in _terms(events, "surprise")} & {*_terms(events, "percept")}
    folded = []
    for event in events:
        if event["event"] == "surprise" and _denial(event["term"]) in found:
            folded.append(event | {"found": _denial(event["term"])})
        elif event["event"] != "percept" or event["term"] not in found:
            folded.append(event)
    return folded


def _join_percepts(events: list[Event]) -> list[Event]:
    """One sentence for each source."""
    by_source = defaultdict(list)
    for event in events:
        if event["event"] == "percept":
            by_source[event.get("source")].append(event["term"])
    joined = []
    for event in events:
        if event["event"] != "percept":
            joined.append(event)
        elif terms := by_source.pop(event.get("source"), None):
            joined.append(event | {"term": _conjunction(terms)})
    return joined


def _in_chorus(stories: dict[str | None, list[Event]]) -> Iterator[tuple[Event, list[str]]]:
    """Tell once what several do alike, while each one's own events stay in order."""
    if len(stories) > _MOST_GROUPED:
        yield from ((event, []) for story in stories.values() for event in story)
        return
    untold = {agent: deque((_content(e), e) for e in story) for agent, story in stories.items()}
    later = Counter(_content(event) for story in stories.values() for event in story[1:])
    while untold := {agent: story for agent, story in untold.items() if story}:
        firsts = [story[0] for story in untold.values()]
        content, event = next((first for first in firsts if not later[first[0]]), firsts[0])
        agents = [agent for agent, story in untold.items() if story[0][0] == content]
        yield event, [agent for agent in agents if agent]
        for agent in agents:
            untold[agent].popleft()
            if untold[agent]:
                later[untold[agent][0][0]] -= 1


def _content(event: Event) -> str:
    return str([(key, event[key]) for key in sorted(event) if key not in ("tick", "agent", "fuel")])


def _terms(events: list[Event], kind: str, starts: tuple[str, ...] = ("",)) -> list[str]:
    terms = (str(event.get("term")) for event in events if event["event"] == kind)
    return [term for term in terms if term.startswith(starts)]


def _count_held(term: str) -> int:
    held = re.fullmatch(r"\(holds self \S+(?: (\d+))?\)", term)
    return int(held[1] or 1) if held else 0


def _denial(term: str) -> str:
    return term[len("(not ") : -1] if term.startswith("(not ") else f"(not {term})"


def _conjunction(terms: Sequence[str]) -> str:
    return terms[0] if len(terms) == 1 else f"(and {' '.join(terms)})"

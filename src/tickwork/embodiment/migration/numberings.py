"""The names of all that minds number, for a save's legend.

A version of an action or a rule has its name and then what tells it apart, so a name of one word is
always one that the model or the engine declares.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from tickwork.core.notation.symbols import Vocabulary
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.trace import name_of
from tickwork.logic.knowledge import Note, topic_and_index
from tickwork.minds.context import EventKind
from tickwork.planning.schemas import Schema


def numberings_of(assembly: Assembly) -> dict[str, list[str]]:
    vocabulary, traits = assembly.stage.vocabulary, assembly.traits
    written, schemas = len(assembly.repertoire.actions), assembly.library.schemas
    actions = [schema.name for schema in schemas[:written]]
    actions += [_described(schema, vocabulary) for schema in schemas[written:]]
    rules = [*assembly.rule_names[: traits.written_rules]]
    rules += [name.replace("-means-", " means ", 1) for name in assembly.rule_names[len(rules) :]]
    cues, hypotheses = list[str](), list[str]()
    if learning := assembly.learning:
        atoms, ranks = learning.symbols.items()
        symbols = map(vocabulary.name, atoms[np.argsort(ranks)].tolist())
        cues = [f"{symbol} {whose}" for symbol in symbols for whose in ("(seen)", "(shown)")]
        for key, cue in np.asarray(learning.hypotheses).tolist():
            topic, index = topic_and_index(key)
            if topic == Note.SCHEMA:
                actions[index] += f" {cues[cue]}"
            hypotheses.append((rules if topic == Note.RULE else actions)[index])
    return {
        "action": _told_apart(actions),
        "rule": _told_apart(rules),
        "reaction": _told_apart(map(vocabulary.name, traits.reactions["name"].tolist())),
        "sense": list(assembly.sense_reader.names),
        "need": list(assembly.repertoire.needs),
        "temperament": [" ".join(["needs:", *needs, ""]) for needs in assembly.needs],
        "tally": [*map(name_of, EventKind), "fuel"],
        "cue": cues,
        "hypothesis": hypotheses,
    }


def needs_of(temperament: str) -> list[str]:
    """All that a save need say of a temperament is which needs it has, in order."""
    return temperament.split()[1:]


def _described(schema: Schema, vocabulary: Vocabulary) -> str:
    terms = map(vocabulary.show, (*schema.pre, *schema.changes))
    tests = (
        f"({'!=' if t.negated else '='} {' '.join(map(vocabulary.name, t.arguments))})"
        for t in schema.tests
    )
    return f"{schema.name} ({' '.join([*terms, *tests])})"


def _told_apart(names: Iterable[str]) -> list[str]:
    seen, distinct = Counter[str](), []
    for name in names:
        distinct.append(f"{name} {seen[name]}" if seen[name] else name)
        seen[name] += 1
    return distinct

"""The rules, schemas and macros that a mind has, and where each came from."""

from collections.abc import Iterator

import numpy as np

from tickwork.explain.mind_view import Record
from tickwork.explain.tree import Reason
from tickwork.explain.why_belief import Justification, standing
from tickwork.logic.knowledge import Assertion, Note
from tickwork.minds.learning.macro_utility import PRECISION, MacroNote


def lore_of(justification: Justification) -> Iterator[Record]:
    mind = justification.mind
    assembly = mind.assembly
    for index, lore in mind.rules.items():
        if assembly.rules.clauses[index].head.predicate in mind.vocabulary.conditions:
            continue
        name, says = assembly.rule_names[index], justification.clause(index)
        yield {"type": "rule", "name": name, "says": says} | lore
    notes = mind.notes(Note.SCHEMA)
    for index, lore in mind.schemas.items():
        schema = assembly.library.schemas[index]
        says = f"({' '.join([schema.name, *schema.written])})"
        if index >= assembly.traits.written:
            learned = mind.wording.lore(notes[index]["literal"])
            effect = f"brings {learned['brings']}" if "brings" in learned else "is hidden"
            says = f"its {learned['symbol']} {effect}"
        yield {"type": "schema", "name": schema.name, "says": says} | lore
    for key, note in mind.notes(Note.MACRO).items():
        row = np.array(tuple(note[field] for field in Assertion.dtype.names or ()), Assertion)
        macro = row.view(MacroNote.dtype)
        yield {
            "type": "macro",
            "name": mind.need_names[int(macro["need"])],
            "says": assembly.macros.describe(key, assembly.library),
            "confidence": 1.0,
            "held": True,
            "provenance": "derived",
            "utility": int(macro["utility"]) / PRECISION,
        }


def describe(lore: Record) -> Reason:
    title = f"{lore['type']} {'for ' * (lore['type'] == 'macro')}{lore['name']}"
    worth = f", utility {lore['utility']:g}" if "utility" in lore else ""
    text = f"{title}: {lore['says']} ({standing(lore)}{worth}{', given up' * (not lore['held'])})"
    return Reason("lore", text, **lore)


def summary(everything: list[Record]) -> Reason | None:
    """The actions that it was born with share a line."""
    is_plain = [each["type"] == "schema" and each["provenance"] == "seeded" for each in everything]
    actions = [each["name"] for each, plain in zip(everything, is_plain, strict=True) if plain]
    rest = [describe(each) for each, plain in zip(everything, is_plain, strict=True) if not plain]
    inborn = [Reason("actions", f"schemas {', '.join(actions)} (seeded)", names=actions)]
    return Reason("knows", "it knows", inborn * bool(actions) + rest) if everything else None

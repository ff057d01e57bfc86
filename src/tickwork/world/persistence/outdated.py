"""Models that an earlier release accepted, and in which today's finds mistakes."""

import bisect
import dataclasses

from tickwork.core.errors import BadInput, Mistakes, Source
from tickwork.core.forms import words_in
from tickwork.core.notation.reader import read
from tickwork.core.notation.syntax import Form
from tickwork.world.model.model import Model

_STATELESS = "law", "metric", "on-tick"
"""Forms that a save can be read without."""


def refusal(release: str, mistakes: Mistakes) -> BadInput:
    return BadInput(
        f"release {release} accepted this save's model, but today's does not:\n{mistakes}\n"
        "Copy it with `tickwork new NAME --from SAVE`, correct it, and open the save with "
        "model='NAME.world' (--model NAME.world)"
    )


def without(mistakes: Mistakes, model: Model, has_truth: bool) -> Model:
    """A stand-in with the same names, which serves only to hand its state to a corrected model."""
    forms = [node.form() for node in read(model.source)]
    starts = [form.offset for form in forms]
    wrong = {bisect.bisect(starts, each.offset) - 1 for each in mistakes.found}
    texts = [
        _emptied(form, has_truth) if at in wrong and form.head in _STATELESS else str(form)
        for at, form in enumerate(forms)
    ]
    return dataclasses.replace(model, source=Source(model.source.name, "\n".join(texts)))


def _emptied(form: Form, has_truth: bool) -> str:
    """Facts may hold any word of a form, and a law has a count of its firings."""
    words = (word.value for word in words_in([form]) if word.value[0] not in "?:$")
    pictures = " ".join(f'{word} ""' for word in dict.fromkeys(words) if word[0].isalpha())
    kept = f"(emoji {pictures})" * has_truth
    return kept + (f" (law {form.items[1]} :does ())" if form.head == "law" else "")

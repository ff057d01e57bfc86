"""What truth allows, but is unlikely to do what its author meant."""

from tickwork.core.forms import values_of, words_in
from tickwork.core.substrate import Stage
from tickwork.language.formulas import forms_in


def warn_of_endless_counts(stage: Stage, thing: str) -> None:
    """Comparing an endless stock's count is fine. Computing with it gives nonsense."""
    for form in stage.each("law", "action"):
        parts = list(forms_in([form]))
        uses = [*values_of([form], ":does"), *(each for each in parts if each.is_form("="))]
        used = {word.value for word in words_in(uses) if word.is_variable()}
        for part in parts:
            is_counted = part.is_form("at") and part.items[3:] and part.items[1].is_word(thing)
            if is_counted and (count := part.items[3]).is_word(*used):
                cause = f"a stock of {thing} has no :amount, so {count} can be 1,073,741,824"
                stage.mistakes.warn(count.mistake(f"{cause}; give the stock one"))

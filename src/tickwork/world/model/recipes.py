"""Whatever a model can be given as: a name, a file, a text, a builder, a function or a class."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tickwork.core.errors import BadInput, Source
from tickwork.world.model.classes import described, is_model_class, model_for
from tickwork.world.model.model import Model
from tickwork.world.model.sources import PythonModel, call_with, find

Recipe = Source | Model | PythonModel | Callable[..., Any]
"""What makes a model, given values for its parameters and a seed."""


def recipe_of(world: Any) -> Recipe:
    if isinstance(world, str | os.PathLike):
        return find(world if isinstance(world, str) else Path(world))
    if isinstance(world, Source | Model | PythonModel) or callable(world):
        return world
    if isinstance(model := getattr(world, "model", None), Model):
        return model
    raise BadInput(f"expected a world's name, a file, a Builder or a function, not {world!r}")


def made_by(recipe: Recipe, values: Mapping[str, Any], seed: int | None) -> tuple[Model, object]:
    """The model, and the world or builder that a function returned.

    A function gets the values that it has arguments for, and the rest go to `(param …)`.
    """
    if isinstance(recipe, Source | Model):
        model = Model(recipe) if isinstance(recipe, Source) else recipe
        return described(model.varied(values, seed)), None
    function = recipe.resolve() if isinstance(recipe, PythonModel) else recipe
    if is_model_class(function):
        return made_by(model_for(function), values, seed)
    made, rest = call_with(function, values, seed)
    if not isinstance(getattr(made, "model", None), Model):
        raise BadInput(f"the function must return a World or a Builder, not {made!r:.80}")
    return described(made.model.varied(rest, seed)), made

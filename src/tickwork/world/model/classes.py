"""A `tw.Model` class as a model: its text follows from the class, its parameters and the seed."""

import dataclasses
import functools
from typing import Any

import numpy as np

from tickwork.core.errors import Source
from tickwork.core.substrate import Substrate
from tickwork.world.model.graph_import import from_graph
from tickwork.world.model.model import Header, Model, Plugin

MODEL = "model"
"""The role of the plugin."""


def is_model_class(value: Any) -> bool:
    """Asked without importing the classes, which other worlds never need."""
    return isinstance(value, type) and getattr(value, "_role", None) == MODEL


def model_for(cls: Any) -> Model:
    """It has no text until it is `described`."""
    return Model(Source(cls.__name__, ""), plugins=(Plugin(MODEL, cls.__name__, cls),))


@functools.lru_cache(maxsize=64)
def substrate_for(cls: type) -> type[Substrate]:
    from tickwork.classes.substrate import ClassesSubstrate

    return type(ClassesSubstrate.__name__, (ClassesSubstrate,), {"model": cls})


def class_of(model: Model) -> Any:
    return next((each.code for each in model.plugins if each.role == MODEL), None)


def described(model: Model) -> Model:
    """With the text that its class now gives, if it has one."""
    if (cls := class_of(model)) is None:
        return model
    from tickwork.classes import forms
    from tickwork.classes.layout import layout_of
    from tickwork.classes.program import classes_of
    from tickwork.classes.spaces import Network, Space

    layout, seeds = layout_of(cls), (model.first_seed, model.seed, Header().seed)
    parameters, arrays = forms.parameters_of(layout, model.values), {}
    space = forms.space_of(layout, parameters, next(each for each in seeds if each is not None))
    if isinstance(space, Network):
        found = from_graph(space.graph, None)
        ends = {"sources": found.sources, "targets": found.targets}
        arrays = {"nodes": found.names} | {n: each.astype(np.int32) for n, each in ends.items()}
        one_way = str(found.one_way).lower()
        text = f"(places (data nodes)) (paths (data sources) (data targets) :one-way {one_way})"
    else:
        text = forms.form_of(cls, space) if space else ""
    text += f'(code "{classes_of(layout, isinstance(space, Space)).identity}")'
    source = Source(f"<{cls.__name__}>", forms.text_of(layout, parameters, text))
    return dataclasses.replace(model, source=source, arrays=arrays)

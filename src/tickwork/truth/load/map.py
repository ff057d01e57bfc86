"""Reads the map: a grid, named places, and the paths between them."""

import re
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag
from tickwork.core.notation.reader import read_one, read_word
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node, Number, Word
from tickwork.core.notation.terms import PLACE
from tickwork.core.substrate import Stage
from tickwork.flow.graph import UNGATED, FlowGraph
from tickwork.flow.grid import Grid
from tickwork.flow.ways import Ways
from tickwork.language.attributes import NO_PATH, PATH_LENGTH, declare_attribute
from tickwork.language.formulas import forms_in
from tickwork.language.reader import PATH_EFFECTS, whole_constant
from tickwork.truth.load.columns import atoms, data, integers
from tickwork.truth.load.gates import Gates
from tickwork.truth.state import NOBODY, Places

TERRAIN_OPTIONS = ("blocked", "opaque", "length")
PATH_OPTIONS = ("length", "one-way", "if")


def declare_map(stage: Stage, places: Places) -> dict[str, Node]:
    """Returns the options of the grid's terrain, which can be read only later."""
    terrain: dict[str, Node] = {}
    stage.read_each("grid", lambda form: terrain.update(_declare_grid(stage, places, form)))
    for form in stage.each("places"):
        for node in form.items[1:]:
            with stage.mistakes.gather():
                for name in _names(stage, node):
                    stage.vocabulary.declare(name, "place")
    if not stage.vocabulary.place_count and (kind := next(stage.each("kind"), None)):
        stage.vocabulary.declare(Word(kind.source, kind.offset, "here"), "place")
    return terrain


def declare_changing_paths(stage: Stage) -> None:
    """Only a world that asks for paths to change pays for that."""
    stage.read_each("changing-paths", lambda form: form.parts(0))
    asking = (form for form in forms_in(stage.forms) if _asks_for_changing_paths(stage, form))
    if form := next(asking, None):
        text = f"(attribute {PATH_LENGTH} (place place) :min {NO_PATH} :max {limits.LENGTH})"
        with stage.mistakes.gather():
            declare_attribute(stage.vocabulary, _moved_to(read_one(text), form).form())


def _asks_for_changing_paths(stage: Stage, form: Form) -> bool:
    """A predicate or an action of the same name is the world's own."""
    if not form.is_form(*PATH_EFFECTS):
        return form.is_form("changing-paths")
    actions = (str(each.items[1]) for each in stage.each("action") if each.items[1:])
    return form.head not in (*stage.vocabulary.predicate_ids, *actions)


def _moved_to(node: Node, where: Node) -> Node:
    moved = replace(node, source=where.source, offset=where.offset)
    if isinstance(moved, Form):
        return replace(moved, items=tuple(_moved_to(item, where) for item in moved))
    return moved


def refuse_path_effect(form: Form, _: Scope) -> NoReturn:
    raise form.mistake(f"for a command to {form.head} places, add (changing-paths) to the world")


def _declare_grid(stage: Stage, places: Places, form: Form) -> dict[str, Node]:
    sides, options = form.parts(2, "wrap", "neighbours", "capacity", *TERRAIN_OPTIONS)
    if places.grid.width:
        raise form.mistake("a world may have one grid")
    width, height = (whole_constant(stage, side, 1, limits.PLACES) for side in sides)
    neighbours = options["neighbours"].integer() if "neighbours" in options else 4
    if neighbours not in (4, 8):
        raise options["neighbours"].expected("4 or 8")
    if width * height * neighbours > limits.PATHS:
        most = limits.PATHS // neighbours
        raise form.mistake(f"a grid with {neighbours} neighbours may have {most:,} cells at most")
    stage.vocabulary.grid = width, height
    places.grid = Grid(
        width=width, height=height, wraps=flag(options, "wrap"), diagonal=neighbours == 8
    )
    if "capacity" in options:
        places.capacity = options["capacity"].integer(1, limits.POPULATION)
    places.has_walls = "blocked" in options
    places.has_terrain = "blocked" in options or "length" in options
    return {name: options[name] for name in TERRAIN_OPTIONS if name in options}


def _names(stage: Stage, node: Node) -> list[Node]:
    """A name, a column of names, or a number of places, which are called `place-0` and so on."""
    if re.fullmatch(r"\d+([,_']\d{3})+", str(node)):
        digits = re.sub(r"\D", "", str(node))
        raise node.mistake(f"a number has no separators, so write {digits}")
    if not (isinstance(node, Number) or node.is_form("data")):
        return [node]
    names = None if isinstance(node, Number) else data(stage, node).astype(str).tolist()
    count = node.integer(0, limits.PLACES) if names is None else len(names)
    if stage.vocabulary.place_count + count > limits.PLACES:
        raise node.mistake(f"a world may have {limits.PLACES:,} places at most")
    if names is None:
        return [Word(node.source, node.offset, f"place-{number}") for number in range(count)]
    return [read_word(name, node) for name in names]


def build_map(stage: Stage, places: Places, gates: Gates) -> None:
    places.count = stage.vocabulary.place_count
    paths, one_way = [np.zeros((4, 0), np.int32)], False
    for form in stage.each("path", "paths"):
        with stage.mistakes.gather():
            paths.append(np.array(_read_paths(stage, form, gates), np.int32))
            one_way = one_way or _is_one_way(form)
    own, is_bare = np.concatenate(paths, axis=1), len(paths) == 1
    is_fixed = PATH_LENGTH not in stage.vocabulary.attributes
    places.even = is_fixed and (is_bare or bool((own[2] == 1).all()))
    places.plain = is_fixed and is_bare and places.count == places.grid.cells
    _mark_inland(places, own[:2])
    places.nearness.ways = Ways() if one_way else places.ways
    places.nearness.row, places.nearness.heeds_walls = NOBODY, places.has_walls
    if is_bare:
        places.ways.lay_grid(places.grid)
    if not is_bare or "minds" in stage.substrates:
        _connect(places, own, stage.threads.grain)
    if not is_bare:
        places.ways.lay(places.graph, places.lengths, places.grid)
    if one_way:
        edges, both_ways = np.asarray(places.graph.edges.values), FlowGraph(places.count)
        both_ways.link_all(edges["source"], edges["target"], gate=edges["gate"])
        places.nearness.ways.lay(both_ways, places.lengths.repeat(2), places.grid)
    gates.install()


def _connect(places: Places, paths: Any, grain: int) -> None:
    """Make the graph, of the steps from each cell that is not inland and then of the paths."""
    grid, bare = places.grid, Ways()
    bare.lay_grid(grid)
    steps = _without_the_gated(grid, *bare.edges(np.flatnonzero(~grid.inland[: grid.cells])), paths)
    places.grid_edges = count = len(steps[0])
    steps += np.ones(count, np.int32), np.full(count, UNGATED, np.int32)
    sources, targets, places.lengths, keys = map(np.concatenate, zip(steps, paths, strict=True))
    places.graph = FlowGraph(places.count, grain)
    places.graph.connect_all(sources, targets, gate=keys)


def _without_the_gated(grid: Grid, sources: Any, targets: Any, paths: Any) -> tuple[Any, ...]:
    """A gated path takes the place of the grid's own step, which would otherwise run beside it."""
    starts, ends, _, gates = paths
    is_gate = (gates != UNGATED) & grid.are_neighbours(starts, ends)
    if not is_gate.any():
        return sources, targets
    gated = starts[is_gate].astype(np.int64) << 32 | ends[is_gate]
    is_kept = ~np.isin(sources.astype(np.int64) << 32 | targets, gated)
    return sources[is_kept], targets[is_kept]


def _mark_inland(places: Places, ends_of_paths: Any) -> None:
    inland = np.zeros(places.count, bool)
    inland[: places.grid.cells].reshape(places.grid.height, places.grid.width)[1:-1, 1:-1] = True
    inland[ends_of_paths] = False
    places.grid.inland = inland


def _read_paths(stage: Stage, form: Form, gates: Gates) -> tuple[Any, ...]:
    (start, end), options = form.parts(2, *PATH_OPTIONS)
    rows = len(data(stage, start)) if form.head == "paths" else 1
    sources, targets = (atoms(stage, node, "place", rows) - PLACE for node in (start, end))
    lengths = np.ones(rows, np.int64)
    if "length" in options:
        lengths = integers(stage, options["length"], 1, limits.LENGTH, rows)
    if form.head == "path" and sources[0] == targets[0]:
        raise end.mistake("a path must lead to another place")
    if not _is_one_way(form):
        ends = np.array([sources, targets]).T
        sources, targets = ends.ravel(), ends[:, ::-1].ravel()
        lengths = lengths.repeat(2)
    key = gates.key_of(options.get("if"))
    return sources, targets, lengths, np.full(len(sources), key)


def _is_one_way(form: Form) -> bool:
    return flag(form.options(*PATH_OPTIONS), "one-way")

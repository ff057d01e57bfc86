"""`tw.Agent`, `tw.Model` and `tw.Place`. Their methods are compiled along with the user's own.

Nothing here is checked for bounds or overflow when it is compiled, and nothing may allocate.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar

from tickwork.classes.choices import Choices
from tickwork.classes.handles import (
    Handle,
    call_method,
    group,
    handle,
    item,
    mask_of,
    number_of,
    poll,
    set_item,
    whole,
)
from tickwork.classes.runtime import links, moves, occupancy, plane, population
from tickwork.classes.runtime.state import EVERYONE, NO_AGENT, UNBORN, Callback, ClassRun, draw
from tickwork.classes.spaces import Grid, Network, Space
from tickwork.core.jit.intrinsics import shift_right, wrap
from tickwork.core.random import GOLDEN, below
from tickwork.core.reals import gaussian, unit
from tickwork.core.state import grow
from tickwork.truth.state import NOBODY, UNPLACED

A = TypeVar("A", bound="Agent")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

CHANGES = (
    "wander",
    "move_to",
    "move_to_empty",
    "move_by",
    "move_to_point",
    "spawn",
    "remove",
    "link",
    "unlink",
    "create",
    "stop",
    "__setitem__",
)
"""The methods that `announce` a change, before which compiled code notes the user's line."""

_TURNS_BETWEEN_POLLS = 2**16
_STREAMS_APART = (GOLDEN << 32) % 2**63
"""Each agent's draws are its own stretch of one sequence, and the stretches are 2³² long."""


def metric(method: F) -> F:
    """Make a method of a model a column of its record. It returns a number, and changes nothing."""
    vars(method)["is_metric"] = True
    return method


def announce(run: ClassRun, request: int, row: int) -> None:
    """Call it before a change, which `why` may want to hear of, and a metric may not make."""
    if run.guarded == EVERYONE or run.guarded == row:
        grow(run, request, row)


def _make_room(run: ClassRun) -> None:
    if run.guarded == EVERYONE or run.guarded == UNBORN:
        grow(run, Callback.BIRTH, NO_AGENT)
    if run.truth.population.free.count == 0:
        grow(run, Callback.ROOM, 0)


def _position(at: int, count: int) -> int:
    if not -count <= at < count:
        raise IndexError("index out of range")
    return at + count if at < 0 else at


class _Sequence(Handle, Generic[T]):
    _count: int

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, at: int) -> T:
        return item(self, _position(whole(at), self._count))

    def __iter__(self) -> Iterator[T]:
        return (item(self, at) for at in range(self._count))

    def __contains__(self, wanted: object) -> bool:
        for each in self:
            if each == wanted:
                return True
        return False


class Group(_Sequence[T]):
    """Agents or places, as they were when they were asked for. Loop over it, or index it."""

    _role, _slots = "group", ("_start", "_count")


class Vector(_Sequence[T]):
    """The value of a field that is a list. A change to it is a change to the field."""

    _role, _slots = "vector", ("_holder", "_count")

    def __setitem__(self, at: int, value: T) -> None:
        set_item(self, _position(whole(at), self._count), value)


class _Drawing(Choices):
    """Draws depend on the seed, the tick and whose turn it is."""

    def random(self) -> float:
        """From 0 up to, but not including, 1."""
        return unit(draw(self._run))

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * unit(draw(self._run))

    def randrange(self, count: int) -> int:
        if whole(count) <= 0:
            raise ValueError("there is nothing to choose from")
        bits = draw(self._run)
        return below(bits, count) if count < 2**20 else shift_right(bits, 1) % count

    def normal(self, mean: float = 0.0, sd: float = 1.0) -> float:
        return mean + sd * gaussian(draw(self._run))


class _Located(Handle):
    x: Any
    y: Any

    def offset_to(self, other: "Agent | Place") -> tuple[Any, Any]:
        """The shortest way to an agent or a place, across the edge if the space wraps."""
        dx, dy, places = other.x - self.x, other.y - self.y, self._run.truth.places
        if places.grid.wraps:
            return _shortest(dx, places.grid.width), _shortest(dy, places.grid.height)
        return dx, dy

    def distance_to(self, other: "Agent | Place") -> float:
        """In a straight line."""
        dx, dy = self.offset_to(other)
        return math.sqrt(dx * dx + dy * dy)


def _shortest(offset: Any, size: Any) -> Any:
    return offset - size * ((2 * offset > size) - (2 * offset < -size))


def _width(run: ClassRun) -> int:
    if run.truth.places.grid.width == 0:
        raise ValueError("only the places of a grid have coordinates")
    return run.truth.places.grid.width


class Place(_Located):
    """A cell, or a node of a network. A model's own `class Place` gives it fields and methods."""

    _role, _slots = "place", ("_place",)
    _place: int

    @property
    def id(self) -> int:
        """From 0: cells line by line, and nodes in the order of their graph."""
        return self._place

    @property
    def x(self) -> int:
        return self._place % _width(self._run)

    @property
    def y(self) -> int:
        return self._place // _width(self._run)

    @property
    def model(self) -> Any:
        return handle(self, Model, 0)

    @property
    def is_empty(self) -> bool:
        return occupancy.is_empty(self._run, self._place)

    @property
    def has_room(self) -> bool:
        return moves.has_room(self._run, self._place)

    def agents(self, kind: type[A] | None = None) -> Group[A]:
        start, kinds = self._run.found.count, mask_of(self, kind)
        count = occupancy.push_agents(self._run, self._place, 0, kinds, NOBODY)
        return group(self, kind, start, count)

    def count(self, kind: type[A] | None = None) -> int:
        return occupancy.count_at(self._run, self._place, mask_of(self, kind))

    def neighbours(self, radius: int = 1) -> Group[Any]:
        """The other places within so many steps."""
        start = self._run.found.count
        return group(self, Place, start, occupancy.push_places(self._run, self._place, radius))


class Agent(_Drawing, _Located):
    """Subclass it, annotate its fields, and list the subclass in a model's `kinds`."""

    _role, _slots = "agent", ("_row",)
    _row: int

    @property
    def id(self) -> int:
        return self._run.ids[self._row]

    @property
    def is_alive(self) -> bool:
        return not self._run.is_removed[self._row]

    @property
    def model(self) -> Any:
        return handle(self, Model, 0)

    @property
    def place(self) -> Any:
        return handle(self, Place, self._run.places[self._row])

    @property
    def x(self) -> Any:
        return self._run.places[self._row] % _width(self._run)

    @property
    def y(self) -> Any:
        return self._run.places[self._row] // _width(self._run)

    def wander(self) -> None:
        """Move to a random neighbouring place that has room, if there is one."""
        announce(self._run, Callback.MOVE, self._row)
        moves.wander(self._run, self._row)

    def move_to(self, place: Place) -> None:
        announce(self._run, Callback.MOVE, self._row)
        moves.move_to(self._run, self._row, place._place)

    def move_to_empty(self) -> bool:
        """Move to a random place where nobody is, and say whether there was one."""
        announce(self._run, Callback.MOVE, self._row)
        return moves.move_to_empty(self._run, self._row)

    def move_by(self, dx: Any, dy: Any) -> bool:
        """Stay, and return False, if that would lead off the edge or to a full place."""
        place = moves.cell_of(self._run, self.x + dx, self.y + dy)
        if place == UNPLACED:
            return False
        if place != self._run.places[self._row] and not moves.has_room(self._run, place):
            return False
        self.move_to(handle(self, Place, place))
        return True

    def neighbours(self, radius: Any = 1, kind: type[A] | None = None) -> Group[A]:
        """The other agents within a radius, those at its own place included."""
        start = self._run.found.count
        return group(self, kind, start, self._push_neighbours(radius, mask_of(self, kind)))

    def random_neighbour(self, radius: Any = 1, kind: type[A] | None = None) -> A | None:
        row = occupancy.pop_one(self._run, self._push_neighbours(radius, mask_of(self, kind)))
        return None if row == NOBODY else handle(self, kind, row)

    def _push_neighbours(self, radius: Any, kinds: int) -> int:
        place = self._run.places[self._row]
        return occupancy.push_agents(self._run, place, whole(radius), kinds, self._row)

    def spawn(self, place: Place | None = None) -> Self:
        """A copy of its fields, here or at a place. It acts from the next `activate`."""
        _make_room(self._run)
        index = self._run.places[self._row] if place is None else place._place
        return handle(self, self, population.spawn(self._run, self._row, index))

    def remove(self) -> None:
        """It takes no more turns. Its fields can be read until the tick ends."""
        announce(self._run, Callback.REMOVAL, self._row)
        population.remove(self._run, self._row)

    def link(self, other: "Agent") -> None:
        """Links have no direction."""
        self._set_link(other, True)

    def unlink(self, other: "Agent") -> None:
        self._set_link(other, False)

    def _set_link(self, other: "Agent", holds: bool) -> None:
        announce(self._run, Callback.LINK, self._row)
        announce(self._run, Callback.LINK, other._row)
        links.set_link(self._run, self._row, other._row, holds)

    def is_linked(self, other: "Agent") -> bool:
        return links.is_linked(self._run, self._row, other._row)

    def links(self, kind: type[A] | None = None) -> Group[A]:
        """The agents that it is linked to, in order of id."""
        start = self._run.found.count
        return group(self, kind, start, links.push_links(self._run, self._row, mask_of(self, kind)))


class AgentInPlane(Agent):
    """What an `Agent` is in a model whose space is continuous."""

    @property
    def x(self) -> float:
        return self._run.plane.xs[self._row]

    @property
    def y(self) -> float:
        return self._run.plane.ys[self._row]

    def offset_to(self, other: Any) -> tuple[float, float]:
        x, y = other._point()
        dx, dy, size = x - self.x, y - self.y, self._run.plane.size
        if self._run.truth.places.grid.wraps:
            return _nearest(dx, size[0]), _nearest(dy, size[1])
        return dx, dy

    def _point(self) -> tuple[float, float]:
        return self.x, self.y

    def move_by(self, dx: float, dy: float) -> bool:
        return self.move_to_point(self.x + dx, self.y + dy)

    def move_to_point(self, x: float, y: float) -> bool:
        """Stay, and return False, if that is outside a space that does not wrap."""
        announce(self._run, Callback.MOVE, self._row)
        return moves.move_to_point(self._run, self._row, x * 1.0, y * 1.0)

    def _push_neighbours(self, radius: float, kinds: int) -> int:
        return plane.push_within(self._run, self._row, radius * 1.0, kinds)


class PlaceInPlane(Place):
    """Its `x` and `y` count cells, and distances are to its middle."""

    def _point(self) -> tuple[float, float]:
        side = self._run.plane.size[2]
        return (self.x + 0.5) * side, (self.y + 0.5) * side

    def offset_to(self, other: Any) -> tuple[float, float]:
        (x, y), (to_x, to_y), size = self._point(), other._point(), self._run.plane.size
        if self._run.truth.places.grid.wraps:
            return _nearest(to_x - x, size[0]), _nearest(to_y - y, size[1])
        return to_x - x, to_y - y


def _nearest(offset: float, size: float) -> float:
    return offset if abs(offset) <= size / 2 else offset - math.copysign(size, offset)


class Model(_Drawing):
    """Subclass it, and give the subclass to `tw.load`. Its fields are the parameters."""

    _role = "model"
    kinds: ClassVar[tuple[type[Agent], ...]] = ()
    world: ClassVar[str] = ""
    """Forms of the world language, whose laws and minds share the world with the classes."""

    def space(self) -> Grid | Network | Space | None:
        """Plain Python, which may read the parameters and `seed`. By default, one place."""
        return None

    def setup(self) -> None:
        """Makes tick 0."""

    def step(self) -> None:
        """By default, every agent takes a `step`, in random order."""
        self.activate(None)

    @property
    def tick(self) -> int:
        return self._run.tick

    @property
    def seed(self) -> int:
        return self._run.truth.seed

    def stop(self) -> None:
        """End `run` and `record` once this tick is over."""
        announce(self._run, Callback.MOVE, NO_AGENT)
        self._run.stopped = 1

    def create(self, kind: type[A], place: Place | None = None) -> A:
        """A new agent with its fields' defaults, at a place or at a random one with room."""
        _make_room(self._run)
        index = UNPLACED if place is None else place._place
        return handle(self, kind, population.create(self._run, number_of(self, kind), index))

    def activate(
        self, kind: type[A] | None = None, method: str = "step", shuffle: bool = True
    ) -> None:
        """Give each agent a turn: in a fresh random order, or else in order of id."""
        run = self._run
        start, actor = run.found.count, run.actor
        end = start + population.push_all(run, mask_of(self, kind))
        if shuffle:
            population.shuffle_top(run, end - start)
        stream = draw(run)
        own_draws = run.draws
        for at in range(start, end):
            row = run.found.cells[at]
            if (at - start + 1) % _TURNS_BETWEEN_POLLS == 0:
                poll()
            if not run.is_removed[row]:
                run.draws = wrap(stream + run.ids[row] * _STREAMS_APART)
                run.actor, run.found.count = row, end
                call_method(handle(self, kind, row), method)
        run.draws, run.actor, run.found.count = own_draws, actor, start

    def agents(self, kind: type[A] | None = None) -> Group[A]:
        """In order of id."""
        start = self._run.found.count
        return group(self, kind, start, population.push_all(self._run, mask_of(self, kind)))

    def random_agent(self, kind: type[A] | None = None) -> A | None:
        row = population.random_agent(self._run, mask_of(self, kind))
        return None if row == NOBODY else handle(self, kind, row)

    def count(self, kind: type[A] | None = None) -> int:
        return population.count(self._run, mask_of(self, kind))

    def places(self) -> Group[Any]:
        """In order of id."""
        return group(self, Place, -1, self._run.truth.places.count)

    def place_at(self, x: int, y: int) -> Any:
        """The cell with these coordinates, which wrap if the grid does."""
        place = moves.cell_of(self._run, whole(x), whole(y))
        if place == UNPLACED:
            raise IndexError("these coordinates are off the grid")
        return handle(self, Place, place)


def agent_with_id(owner: Any, kind: Any, agent: int) -> Any:
    """What a field that refers to an agent reads as."""
    row = links.find(owner._run, agent, mask_of(owner, kind))
    return None if row == NOBODY else handle(owner, kind, row)


def place_with_id(owner: Any, kind: Any, place: int) -> Any:
    return handle(owner, kind, place) if 0 <= place < owner._run.truth.places.count else None

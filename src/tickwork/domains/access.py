"""You may act on a node only if you can reach it, and a refusal says what stood in the way."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tickwork.core.errors import BadInput
from tickwork.flow import UNGATED, UNREACHED, FlowGraph

T = TypeVar("T")


class Refused(BadInput):
    """An action that the state does not allow. It has changed nothing.

    The reason names ids by sort, as `{device}` or `{agent_2}`, so that a world can fill in names.
    """

    def __init__(self, reason: str, **ids: int) -> None:
        self.reason, self.ids = reason, ids
        super().__init__(self.naming(lambda sort, index: f"{sort} {index}"))

    @property
    def gate(self) -> int | None:
        """The key of the gate that stopped the action, if one did."""
        return self.ids.get("gate")

    def naming(self, name: Callable[[str, int], str]) -> str:
        names = {key: name(key.partition("_")[0], index) for key, index in self.ids.items()}
        return self.reason.format_map(names) if names else self.reason


class Refusals(Mapping[int, T]):
    """Refused rows. There may be a million, so a reason is put into words only when it is read."""

    def __init__(self, rows: Iterable[int], reason: Callable[[int], T]) -> None:
        self._rows, self._reason = dict.fromkeys(rows), reason

    def __getitem__(self, row: int) -> T:
        if row not in self._rows:
            raise KeyError(row)
        return self._reason(row)

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class Access(NamedTuple):
    """Where somebody stands in a graph, and the gate keys that they hold."""

    roots: Collection[int]
    keys: Collection[int] = ()

    def reach(self, graph: FlowGraph) -> Any:
        return graph.reachable_from(self.roots, lambda key: key in self.keys)

    def require(self, graph: FlowGraph, node: int, sort: str) -> None:
        """Raise `Refused` unless the node is in reach."""
        reached = self.reach(graph)
        if node in reached:
            return
        gate = self._gate_before(graph, reached, node)
        if gate is None:
            raise Refused(f"no route leads to {{{sort}}}", **{sort: node})
        raise Refused(f"the way to {{{sort}}} is shut by {{gate}}", **{sort: node}, gate=gate)

    def _gate_before(self, graph: FlowGraph, reached: Any, node: int) -> int | None:
        """The first shut gate on a route that has the fewest of them.

        A route leaves the reached nodes once. Leaving costs the rank of that gate, and each later
        shut gate costs more than any rank, so the remainder of the distance names the first.
        """
        edges = np.asarray(graph.edges.values)
        leaving = np.isin(edges["source"], reached) & ~np.isin(edges["target"], reached)
        gates, ranks = np.unique(edges["gate"][leaving], return_inverse=True)
        lengths = np.isin(edges["gate"], [UNGATED, *self.keys], invert=True) * len(gates)
        lengths[leaving] = ranks
        distances = graph.distances(reached, lengths, lambda _: True)
        if node >= len(distances) or distances[node] == UNREACHED:
            return None
        return int(gates[distances[node] % len(gates)])

"""A priority queue for kernels: a binary heap in a `Vector[Ranked]`."""

from typing import TypeAlias

from tickwork.core.containers.vector import Vector, reserve
from tickwork.core.kernel import kernel
from tickwork.core.rows import I8, Row


class Ranked(Row):
    rank: I8
    item: I8


Heap: TypeAlias = Vector[Ranked]


@kernel(inline=True)
def _before(rank: int, item: int, other: Ranked) -> bool:
    return (rank < other.rank) | ((rank == other.rank) & (item < other.item))


@kernel
def heap_push(heap: Heap, rank: int, item: int) -> None:
    reserve(heap, 1)
    cells, hole = heap.cells, heap.count
    heap.count += 1
    while hole > 0 and _before(rank, item, cells[(hole - 1) >> 1]):
        cells[hole] = cells[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    cells[hole].rank, cells[hole].item = rank, item


@kernel
def heap_pop(heap: Heap) -> tuple[int, int]:
    """Remove the least rank and its item. Of equal ranks, the least item goes first."""
    cells = heap.cells
    least = cells[0].rank, cells[0].item
    heap.count -= 1
    rank, item = cells[heap.count].rank, cells[heap.count].item
    hole = 0
    while 2 * hole + 1 < heap.count:
        child = 2 * hole + 1
        right = cells[min(child + 1, heap.count - 1)]
        child += _before(right.rank, right.item, cells[child])
        if _before(rank, item, cells[child]):
            break
        cells[hole] = cells[child]
        hole = child
    cells[hole].rank, cells[hole].item = rank, item
    return least

"""One thread's planner: what a thought is given, what it returns, and its working memory."""

from tickwork.core.state import Tables
from tickwork.core.vector import Vector
from tickwork.planning.schemas import Library, Step


class Planner(Tables):
    library: Library
    here: int
    pace: int
    reach: int
    frame_bits: int
    carries: int
    steps: Vector[Step]
    cost: int

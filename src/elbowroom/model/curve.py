"""The best solution for each k."""

from elbowroom.arrays import Array
from elbowroom.records import Record


class Best(Record, frozen=True):
    """Without the iterations, which depend on the path: the same centres give the same bytes."""

    centres: Array
    sizes: Array
    sse: float
    converged: bool


class Curve(Record, frozen=True):
    solutions: list[Best]  # for k = 1, 2 …
    suggested_k: int | None

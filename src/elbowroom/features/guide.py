"""A score that foretells the outcome: the sum of one effect for each feature."""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.records import Record


def between(knots: list[float], values: Array) -> tuple[Array, Array]:
    """Give the index of the knot below each value, and how far it is on the way to the next."""
    edges = np.array(knots)
    below = (edges.searchsorted(values, "right") - 1).clip(0, len(edges) - 2)
    return below, ((values - edges[below]) / np.diff(edges)[below]).clip(0, 1)


class Effect(Record, frozen=True):
    """Straight between its knots and flat beyond them. Without knots, a height for each level."""

    knots: list[float]
    heights: list[float]

    def of(self, values: Array) -> Array:
        heights = np.array(self.heights)
        if not self.knots:
            return heights[values.astype(np.intp)]
        below, way = between(self.knots, values)
        found: Array = heights[below] + way * np.diff(heights)[below]
        return found

    def sql(self, value: str) -> str:
        knots, heights = self.knots, self.heights
        if not knots:
            cases = [f"WHEN {index} THEN {height:.17e}" for index, height in enumerate(heights)]
            return f"CASE {value} {' '.join(cases)} END"
        cases = [f"WHEN {value} <= {knots[0]:.17e} THEN {heights[0]:.17e}"]
        for low, high, start, end in zip(knots, knots[1:], heights, heights[1:], strict=False):
            way = f"({value} - {low:.17e}) / {high - low:.17e}"
            cases.append(
                f"WHEN {value} < {high:.17e} THEN {start:.17e} + {way} * {end - start:.17e}"
            )
        return f"CASE {' '.join(cases)} ELSE {heights[-1]:.17e} END"


class Guide(Record, frozen=True):
    effects: dict[int, Effect]  # by the feature's index
    caps: tuple[float, float]  # of the score, so that a few extreme customers take no segment
    shares: dict[int, float]  # each feature's say, the largest first
    expected: Effect  # the outcome that customers with a score went on to have

    def column(self, values: Array) -> Array:
        return score(self.effects, values).clip(*self.caps)


def score(effects: dict[int, Effect], values: Array) -> Array:
    return sum((effect.of(values[:, j]) for j, effect in effects.items()), np.zeros(len(values)))

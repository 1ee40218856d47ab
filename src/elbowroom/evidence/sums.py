"""Each segment's exact size, totals and squared deviations."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.kmeans import exact
from elbowroom.model import labels
from elbowroom.parallel.spread import Spread


@dataclass(frozen=True)
class Sums:
    sizes: list[int]
    aside: list[int]
    totals: Array  # of fractions, a row for each segment

    def means(self, place: int) -> list[float | None]:
        size = self.sizes[place]
        return [
            float(f"{float(total / size):.15g}") if size else None for total in self.totals[place]
        ]


def _values(part: Part, fields: list[Field]) -> Array:
    """A yes counts as 1, and any other level as 0."""
    values = part.values()
    for j, field in enumerate(fields):
        if field.kind == "category":
            values[:, j] = values[:, j] == field.yes
    return values


def _of_part(part: Part, fields: list[Field], folder: Path, k: int) -> Array:
    places, aside = labels.load(folder, part)
    places = places.astype(np.intp)
    counts = [np.bincount(chosen, minlength=k).astype(object) for chosen in (places, places[aside])]
    return np.array(
        counts + [exact.totals(column, places, k) for column in _values(part, fields).T]
    )


def add_up(parts: Spread[Part], fields: list[Field], labelled: Path, k: int) -> Sums:
    sums = parts.total(_of_part, fields, labelled, k)
    return Sums(sums[0].tolist(), sums[1].tolist(), sums[2:].T)


def _largest(part: Part) -> Array:
    largest: Array = np.abs(part.values()).max(axis=0, initial=0)
    return largest


def _squares_of_part(
    part: Part, fields: list[Field], folder: Path, means: Array, units: Array
) -> Array:
    places = labels.load(folder, part)[0].astype(np.intp)
    squares = [
        exact.totals(np.square((column - mean[places]) / unit), places, len(means))
        for column, mean, unit in zip(_values(part, fields).T, means.T, units, strict=True)
    ]
    return np.array(squares).T


def squared_deviations(
    parts: Spread[Part], fields: list[Field], labelled: Path, sums: Sums
) -> Array:
    """Their sums about the segments' means, as fractions in the shape of `sums.totals`."""
    means = np.array(
        [totals / max(size, 1) for totals, size in zip(sums.totals, sums.sizes, strict=True)], float
    )
    # Measured in a power of two near the largest value, squares neither overflow nor vanish.
    _, exponents = np.frexp(np.max(parts.map(_largest), axis=0))
    units = np.ldexp(1.0, exponents)
    in_units = parts.total(_squares_of_part, fields, labelled, means, units)
    squares: Array = in_units * [Fraction(unit) ** 2 for unit in units.tolist()]
    return squares

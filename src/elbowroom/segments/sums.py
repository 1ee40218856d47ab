"""Each segment's exact size and totals."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elbowroom import paths
from elbowroom.arrays import Array
from elbowroom.data.customers import Customers, Part
from elbowroom.engine import exact
from elbowroom.segments import labels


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


def _of_part(part: Part, folder: Path, k: int) -> Array:
    places, aside = labels.load(folder, part)
    places = places.astype(np.intp)
    counts = [np.bincount(chosen, minlength=k).astype(object) for chosen in (places, places[aside])]
    return np.array(counts + [exact.totals(column, places, k) for column in part.values().T])


def add_up(customers: Customers, k: int) -> Sums:
    sums = customers.spread().total(_of_part, paths.LABELS.absolute(), k)
    return Sums(sums[0].tolist(), sums[1].tolist(), sums[2:].T)

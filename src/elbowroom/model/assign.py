"""Giving customers to a model's centres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.parts import Part
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.block import errors, nearest

BORDERLINE = 0.9  # of the distance to the runner-up


@dataclass(frozen=True)
class Assigned:
    rows: Array  # standardised
    centres: Array
    labels: Array  # places in `centres`
    runners_up: Array
    aside: Array

    @cached_property
    def distance(self) -> Array:
        return np.sqrt(errors(self.rows, self.centres, self.labels))

    @cached_property
    def closeness(self) -> Array:
        """Give the distance as a share of the runner-up's: 1 on the border, 0 at the centre."""
        if len(self.centres) == 1:
            return np.zeros(len(self.rows))
        other = np.sqrt(errors(self.rows, self.centres, self.runners_up))
        return np.divide(self.distance, other, out=np.ones(len(other)), where=other > 0)


def assign(
    values: Array, encoder: Encoder, centres: Array | list[list[float]], part: Part | None = None
) -> Assigned:
    rows, aside = encoder.apply(values, part)
    centres = np.array(centres)
    labels, runners_up = nearest(rows, centres)
    return Assigned(rows, centres, labels, runners_up, aside)

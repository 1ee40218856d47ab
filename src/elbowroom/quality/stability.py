"""How well each segment survives a refit on resampled customers (Hennig 2007)."""

import math
from dataclasses import replace

import numpy as np

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross, jaccard
from elbowroom.kmeans.block import nearest
from elbowroom.kmeans.sample import Sample, lots
from elbowroom.kmeans.search import descend
from elbowroom.parallel import threads

FRESH_STARTS = 3
MAX_ITER = 300
WORTH_THREADS = 10_000  # cells


def _resampled(sample: Sample, number: int) -> Sample:
    """Count each customer twice or not at all, which varies as much as the bootstrap does.

    Each row tosses its own coin, so one customer more or less leaves the others as they were.
    """
    customers = np.round(sample.weights * sample.chances)  # behind each row
    tosses = np.where(lots(sample.hashes, 2 * number) < 0.5, -1.0, 1.0)
    return replace(sample, weights=sample.weights * (1 + tosses / np.sqrt(customers)))


def _refit(resample: Sample, centres: Array, shuffled: Array) -> Array:
    """Take the best of today's centres and of starts from 2k rows. The first would flatter."""
    k = min(len(centres), len(resample.rows))
    fresh = (shuffled[start::FRESH_STARTS][: 2 * k] for start in range(FRESH_STARTS))
    starts = [centres, *(resample.rows[rows] for rows in fresh if len(rows) >= k)]
    trials = (descend(resample, start, k, MAX_ITER) for start in starts)
    return min(trials, key=lambda trial: trial.sse).centres


class Refits:
    """Each segment's Jaccard overlaps with its best match, for each of several solutions."""

    def __init__(self, sample: Sample, solutions: list[Array], labels: list[Array]) -> None:
        self.sample, self.solutions, self.labels = sample, solutions, labels
        self.overlaps: list[list[Array]] = [[] for _ in solutions]

    def _one(self, chosen: list[int], number: int) -> list[Array]:
        everyone = _resampled(self.sample, number)
        drawn = everyone.weights > 0
        resample, found = everyone.only(drawn), []
        shuffled = (lots(resample.hashes, 2 * number + 1) / resample.weights).argsort(kind="stable")
        for centres, before in ((self.solutions[i], self.labels[i][drawn]) for i in chosen):
            after, k = before, len(centres)
            if k > 1 and drawn.any():
                after = nearest(resample.rows, _refit(resample, centres, shuffled))[0]
            shared = cross(before, after, (k, k), resample.weights)
            found.append(np.where(shared.any(axis=1), jaccard(shared).max(axis=1), np.nan))
        return found

    def add(self, chosen: list[int], numbers: range) -> None:
        """Refit the chosen solutions to more resamples."""
        is_large = self.sample.rows.size > WORTH_THREADS
        for found in threads.each(lambda number: self._one(chosen, number), numbers, is_large):
            for index, own in zip(chosen, found, strict=True):
                self.overlaps[index].append(own)

    def stabilities(self, index: int, errors: float = 0) -> list[float | None]:
        """Give each segment's mean overlap, moved by so many standard errors."""
        found: list[float | None] = []
        for column in np.array(self.overlaps[index]).T:
            if own := column[~np.isnan(column)].tolist():
                mean = math.fsum(own) / len(own)
                error = math.dist(own, [mean] * len(own)) / len(own)
                found.append(round(min(max(mean + errors * error, 0.0), 1.0), 3))
            else:
                found.append(None)
        return found

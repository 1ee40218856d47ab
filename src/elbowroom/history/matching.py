"""Matching today's segments to the baseline's, so that numbers and names last."""

import math

import numpy as np

from elbowroom.arrays import Array
from elbowroom.history.changes import Changes
from elbowroom.history.comparison import Comparison
from elbowroom.history.overlap import jaccard, match


def _clarity(shared: Array) -> float:
    return math.fsum(jaccard(shared)[before, now] for now, before in match(shared).items())


def renumber(comparison: Comparison, ranks: Array) -> tuple[list[int], Changes]:
    """Each centre's lasting number, and a record of what changed. `ranks` orders the new ones."""
    baseline, by_ids = comparison.baseline, comparison.by_ids()
    old = baseline.model
    # Ids see through a change of scale; the model sees through customers who come, go or move.
    views = [view for view in (comparison.by_model(), by_ids) if view is not None]
    shared = max(views, key=_clarity, default=np.zeros((old.k, len(ranks))))
    matched = match(shared)
    new = [int(place) for place in np.argsort(ranks) if place not in matched]
    given = {place: old.numbers[before] for place, before in matched.items()}
    given |= {place: baseline.next_number + i for i, place in enumerate(new)}
    numbers = [given[place] for place in range(len(ranks))]

    overlap, moves, changed = jaccard(shared).round(6), None, None
    if views:
        counts = views[-1]  # by ids, where there are any
        stayed = sum(counts[before, now] for now, before in matched.items())
        moves = counts[old.order][:, np.argsort(numbers)].tolist()
        changed = round(1 - float(stayed / counts.sum()), 6)
    return numbers, Changes(
        by_ids=by_ids is not None,
        overlap={given[now]: float(overlap[before, now]) for now, before in matched.items()},
        new=[given[place] for place in new],
        vanished=sorted(set(old.numbers) - set(numbers)),
        before={number: baseline.name(number) for number in sorted(old.numbers)},
        moves=moves,
        changed=changed,
    )

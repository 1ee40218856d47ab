"""Matching today's segments to the baseline's, so that numbers and names last."""

import math
from typing import Any

import numpy as np

from elbowroom.arrays import Array
from elbowroom.project.baseline import Baseline
from elbowroom.history.comparison import Comparison
from elbowroom.history.overlap import jaccard, match


def _clarity(shared: Array) -> float:
    return math.fsum(jaccard(shared)[before, now] for now, before in match(shared).items())


def renumber(
    baseline: Baseline, comparison: Comparison, ranks: Array
) -> tuple[list[int], dict[str, Any]]:
    """Each centre's lasting number, and a record of what changed. `ranks` orders the new ones."""
    old, by_ids = comparison.old, comparison.by_ids(baseline)
    # Ids see through a change of scale; the model sees through customers who come, go or move.
    views = [view for view in (comparison.by_model(), by_ids) if view is not None]
    shared = max(views, key=_clarity, default=np.zeros((len(old.numbers), len(ranks))))
    matched = match(shared)
    new = [int(place) for place in np.argsort(ranks) if place not in matched]
    given = {place: old.numbers[before] for place, before in matched.items()}
    given |= {place: baseline.next_number + i for i, place in enumerate(new)}
    numbers = [given[place] for place in range(len(ranks))]

    overlap = jaccard(shared).round(6)
    changes = {
        "compared": bool(views),
        "by_ids": by_ids is not None,
        "overlap": {str(given[now]): overlap[before, now] for now, before in matched.items()},
        "new": [given[place] for place in new],
        "vanished": sorted(set(old.numbers) - set(numbers)),
        "before": {str(number): baseline.name(number) for number in sorted(old.numbers)},
        "moves": None,
        "changed": None,
    }
    if views:
        moves = views[-1]  # by ids, where there are any
        stayed = sum(moves[before, now] for now, before in matched.items())
        changes["moves"] = moves[old.order][:, np.argsort(numbers)]
        changes["changed"] = round(1 - float(stayed / moves.sum()), 6)
    return numbers, changes

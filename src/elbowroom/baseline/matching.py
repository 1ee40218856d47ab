"""Matching today's segments to the baseline's, so that numbers and names last."""

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.baseline import movements
from elbowroom.baseline.changes import Changes
from elbowroom.baseline.comparison import Comparison
from elbowroom.baseline.overlap import match
from elbowroom.data.lines.window import other_length


def renumber(comparison: Comparison, ranks: Array) -> tuple[list[int], Changes]:
    """Give each centre's lasting number, and a record of what changed.

    `ranks` orders the new ones.
    """
    baseline, by_ids = comparison.baseline, comparison.by_ids()
    old = baseline.model
    # Ids see through a change of scale; the model sees through customers who come, go or move.
    views = [view for view in (by_ids, comparison.by_model()) if view is not None]
    matched = match(views)
    new = [int(cluster) for cluster in np.argsort(ranks) if cluster not in matched]
    given = {cluster: old.numbers[before] for cluster, before in matched.items()}
    given |= {cluster: baseline.next_number + i for i, cluster in enumerate(new)}
    numbers = [given[cluster] for cluster in range(len(ranks))]

    changed = moved = None
    notices = other_length(comparison.dataset.learned.days, old.learned.days)
    if views:
        stayed = sum(views[0][before, now] for now, before in matched.items())
        changed = round(1 - float(stayed / views[0].sum()), 6)
    if by_ids is not None:
        with movements.connect(comparison, numbers) as db:
            moved = movements.add_up(db)
        if notices:  # a shorter period is no loss
            moved = replace(moved, at_risk=None)
    return numbers, Changes(
        new=[given[cluster] for cluster in new],
        vanished=sorted(set(old.numbers) - set(numbers)),
        names_before={number: baseline.name(number) for number in sorted(old.numbers)},
        sizes_before={old.numbers[cluster]: old.sizes[cluster] for cluster in old.order},
        changed=changed,
        movements=moved,
        notices=notices,
    )

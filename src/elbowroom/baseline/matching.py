"""Matching today's segments to the baseline's, so that numbers and names last."""

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.baseline import movements
from elbowroom.baseline.changes import Changes
from elbowroom.baseline.comparison import Comparison
from elbowroom.baseline.overlap import match

MERGED = 0.8  # of a segment's customers, that one other segment must take
PART = 0.15  # of them, from which a segment that they went to is named


def _heirs(shared: Array, numbers: list[int]) -> list[int]:
    """List the segments that took an earlier one's customers, from its row of counts."""
    shares = shared / max(shared.sum(), 1)
    largest = [int(cluster) for cluster in np.argsort(-shares, kind="stable") if shares[cluster]]
    if largest and shares[largest[0]] >= MERGED:
        return [numbers[largest[0]]]
    return [numbers[c] for rank, c in enumerate(largest) if rank < 2 or shares[c] >= PART]


def _changes(comparison: Comparison, numbers: list[int], has_ids: bool) -> Changes:
    """Give what can be said whether or not the borders have moved."""
    baseline, today = comparison.baseline, comparison.dataset.learned
    old, moved = baseline.model, None
    if has_ids:
        with movements.connect(comparison, numbers) as db:
            moved = movements.add_up(db, comparison.dataset.recent_days)
    return Changes(
        names_before={
            n: baseline.name(n) or baseline.labels.get(n, "") for n in sorted(old.numbers)
        },
        sizes_before={old.numbers[cluster]: old.sizes[cluster] for cluster in old.order},
        last_days=(old.learned.last_day, today.last_day),
        movements=moved,
        notices=comparison.unlike_values,
    )


def unmoved(comparison: Comparison, refit_gain: float, drift: list[str]) -> Changes:
    """Record what has changed within the pinned borders."""
    baseline = comparison.baseline
    found = _changes(comparison, baseline.model.numbers, comparison.by_ids() is not None)
    if baseline.params and baseline.params.data.titles == comparison.data.titles:
        found = replace(found, labels_kept=baseline.labels)
    changed = found.movements.moved / found.movements.in_both if found.movements else 0.0
    return replace(found, changed=round(changed, 6), refit_gain=refit_gain, drift=drift)


def renumber(comparison: Comparison, ranks: Array, causes: list[str]) -> tuple[list[int], Changes]:
    """Give each fresh centre's lasting number, and what changed. `ranks` orders the new ones."""
    baseline, by_ids = comparison.baseline, comparison.by_ids()
    old, by_model = baseline.model, comparison.by_model()
    # Ids see through a change of scale; the model sees through customers who come, go or move.
    views = [view for view in (by_ids, by_model) if view is not None]
    matched = match(views)
    new = [int(cluster) for cluster in np.argsort(ranks) if cluster not in matched]
    given = {cluster: old.numbers[before] for cluster, before in matched.items()}
    given |= {cluster: baseline.next_number + i for i, cluster in enumerate(new)}
    numbers = [given[cluster] for cluster in range(len(ranks))]

    found = _changes(comparison, numbers, by_ids is not None)
    if views:
        stayed = sum(views[0][before, now] for now, before in matched.items())
        found = replace(found, changed=round(1 - float(stayed / views[0].sum()), 6))
    if by_model is not None:
        sizes = {old.numbers[cluster]: int(by_model[cluster].sum()) for cluster in old.order}
        found = replace(found, sizes_by_pinned=sizes)
    gone = {
        old.numbers[cluster]: _heirs(views[-1][cluster], numbers) if views else []
        for cluster in old.order
        if old.numbers[cluster] not in numbers
    }
    return numbers, replace(found, refitted_for=causes, new=[given[c] for c in new], gone=gone)

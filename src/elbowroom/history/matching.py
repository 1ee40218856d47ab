"""Matching today's segments to the baseline's, so that numbers and names last."""

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data.lines.window import other_length
from elbowroom.history import movements
from elbowroom.history.changes import Changes
from elbowroom.history.comparison import Comparison
from elbowroom.history.overlap import match


def renumber(comparison: Comparison, ranks: Array) -> tuple[list[int], Changes]:
    """Each centre's lasting number, and a record of what changed. `ranks` orders the new ones."""
    baseline, by_ids = comparison.baseline, comparison.by_ids()
    old = baseline.model
    # Ids see through a change of scale; the model sees through customers who come, go or move.
    views = [view for view in (by_ids, comparison.by_model()) if view is not None]
    matched = match(views)
    new = [int(place) for place in np.argsort(ranks) if place not in matched]
    given = {place: old.numbers[before] for place, before in matched.items()}
    given |= {place: baseline.next_number + i for i, place in enumerate(new)}
    numbers = [given[place] for place in range(len(ranks))]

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
        new=[given[place] for place in new],
        vanished=sorted(set(old.numbers) - set(numbers)),
        names_before={number: baseline.name(number) for number in sorted(old.numbers)},
        sizes_before={old.numbers[place]: old.sizes[place] for place in old.order},
        changed=changed,
        movements=moved,
        notices=notices,
    )

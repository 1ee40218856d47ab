"""The trade's names for segments of buyers, where the business's own rhythm makes them true."""

from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import feature_column

# A segment is recent, slipping or lapsed by the usual gaps between purchases that have passed
# since its typical customer last bought. However short the gap, so many days must have passed.
SLIPPING_GAPS, SLIPPING_DAYS = 2, 30
LAPSED_GAPS, LAPSED_DAYS = 3, 60
RECENT_DAYS = 14  # up to which a purchase is recent in any business
FREQUENT = 3  # purchases
ONCE = 0.8  # of a segment's customers, who must have bought exactly once
CHAMPION = 2  # times the value of the average customer


@dataclass(frozen=True)
class Habits:
    """How a segment buys."""

    days_ago: float  # the median since the last purchase
    purchases: float  # the median in the period
    once: float  # the share with exactly one
    gap: float  # the usual days between purchases, among all who bought more than once

    @property
    def is_recent(self) -> bool:
        return self.days_ago <= max(self.gap, RECENT_DAYS)

    @property
    def is_lapsed(self) -> bool:
        return self.days_ago >= max(LAPSED_GAPS * self.gap, LAPSED_DAYS)

    @property
    def is_frequent(self) -> bool:
        return self.purchases >= FREQUENT

    def name(self, is_champion: bool) -> str | None:
        if self.once >= ONCE:
            return "one-time"
        if self.is_lapsed:
            return "lapsed"
        if self.is_recent and self.is_frequent:
            return "champions" if is_champion else "loyal"
        is_late = self.days_ago >= max(SLIPPING_GAPS * self.gap, SLIPPING_DAYS)
        return "slipping" if is_late and self.purchases > 1 else None


def habits(dataset: Dataset, clusters: Array, k: int) -> list[Habits | None]:
    """Give each segment's habits, if the features hold recency and frequency from lines."""
    columns = {field.unit: feature_column(j) for j, field in enumerate(dataset.fields)}
    if not (dataset.learned.days and "days ago" in columns and "visits" in columns):
        return [None] * k
    days_ago, purchases = dataset.columns([columns["days ago"], columns["visits"]])
    gaps = (dataset.learned.days - days_ago)[purchases > 1] / purchases[purchases > 1]
    gap = float(np.median(gaps)) if len(gaps) else float(dataset.learned.days)

    def of(rows: Array) -> Habits:
        own = purchases[rows]
        once = np.count_nonzero(own == 1) / len(own)
        return Habits(float(np.median(days_ago[rows])), float(np.median(own)), once, gap)

    members = (clusters == cluster for cluster in range(k))
    return [of(rows) if rows.any() else None for rows in members]

"""The trade's names for segments of buyers, where the business's own rhythm makes them true."""

from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.lines.measures import TENURE
from elbowroom.data.parts import feature_column
from elbowroom.describe.records import Outlook

# A segment is recent, slipping or lapsed by the usual gaps between purchases that have passed
# since its typical customer last bought. However short the gap, so many days must have passed.
SLIPPING_GAPS, SLIPPING_DAYS = 2, 30
LAPSED_GAPS, LAPSED_DAYS = 3, 60
RECENT_DAYS = 14  # up to which a purchase is recent in any business
NEW_DAYS = 180  # up to which a customer is new
NEW_PART = 1 / 4  # of the period: at its start, everyone seems new
SHORTEST = 60  # days of lines, that can show who is new
FREQUENT = 3  # purchases
MOST = 0.8  # of a segment's customers, who must be new or have bought once
CHAMPION = 2  # times the value of the average customer
HALF = 0.5


@dataclass(frozen=True)
class Habits:
    """How a segment buys."""

    days_ago: float  # the median since the last purchase
    purchases: float  # the median in the period
    once: float  # the share with only one, ever
    new: float  # the share who first bought lately
    gap: float  # the usual days between purchases, among all who bought more than once
    came_back: float | None  # the share of earlier customers like these, if they were followed
    all_came_back: float

    @property
    def is_recent(self) -> bool:
        return self.days_ago <= max(self.gap, RECENT_DAYS)

    @property
    def is_frequent(self) -> bool:
        return self.purchases >= FREQUENT

    @property
    def is_slipping(self) -> bool:
        is_late = self.days_ago >= max(SLIPPING_GAPS * self.gap, SLIPPING_DAYS)
        return is_late and (self.came_back is None or self.came_back < self.all_came_back)

    @property
    def is_lapsed(self) -> bool:
        is_late = self.days_ago >= max(LAPSED_GAPS * self.gap, LAPSED_DAYS)
        return is_late and (self.came_back or 0) < HALF

    @property
    def is_loyal(self) -> bool:
        stays = self.came_back is None or self.came_back >= min(HALF, self.all_came_back)
        return self.is_recent and self.is_frequent and stays

    def name(self, is_champion: bool) -> str | None:
        names = {
            "new": self.new >= MOST,
            "one-time": self.once >= MOST,
            "lapsed": self.is_lapsed,
            "champions": self.is_loyal and is_champion,
            "loyal": self.is_loyal,
            "slipping": self.is_slipping and self.purchases > 1,
        }
        return next((name for name, is_true in names.items() if is_true), None)


def habits(
    dataset: Dataset, clusters: Array, k: int, outlook: Outlook | None
) -> list[Habits | None]:
    """Give each segment's habits, if the features hold recency and frequency from lines."""
    columns = {field.unit: feature_column(j) for j, field in enumerate(dataset.fields)}
    days = dataset.learned.days
    if not (days and k > 1 and "days ago" in columns and "visits" in columns):
        return [None] * k
    days_ago, purchases, tenure = dataset.columns([columns["days ago"], columns["visits"], TENURE])
    again = purchases > 1
    gaps = (np.minimum(tenure, days) - days_ago)[again] / (purchases[again] - 1)
    gap = float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else float(days)
    is_new = (tenure <= min(NEW_DAYS, NEW_PART * days)) & (days >= SHORTEST)
    is_once = ~again & (tenure <= days_ago)

    def of(cluster: int) -> Habits:
        rows, following = clusters == cluster, outlook.segments[cluster] if outlook else None
        return Habits(
            days_ago=float(np.median(days_ago[rows])),
            purchases=float(np.median(purchases[rows])),
            once=float(is_once[rows].mean()),
            new=float(is_new[rows].mean()),
            gap=gap,
            came_back=following.came_back.value if following else None,
            all_came_back=outlook.everyone.came_back.value if outlook and outlook.everyone else 1,
        )

    return [of(cluster) if cluster in clusters else None for cluster in range(k)]

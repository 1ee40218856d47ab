"""The days that a table covers, without dates that stray far from the rest."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from elbowroom.errors import UserError, counted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of, day_of

# Outside these, a date stands for "none" or "never".
EARLIEST, LATEST = day_of(date(1970, 1, 2)), day_of(date(2098, 12, 31))
LEAST_GAP = 180  # days without a line, before a date can be astray
WIDER = 3  # times any other gap between the dates
FEW = 0.02  # of the lines
LEAST_LINES = 10  # among which one may be astray


@dataclass(frozen=True)
class Period:
    first: int
    last: int
    strays: int  # lines dated outside it

    def notices(self) -> list[Notice]:
        if not self.strays:
            return []
        span = f"{date_of(self.first)} to {date_of(self.last)}"
        return [
            note(
                f"Dated far outside {span}: {counted(self.strays, 'line')}. The amounts count, "
                "but the dates set no recency."
            )
        ]


def of(lines: dict[int, int]) -> Period:
    """From the number of lines on each day. It ends at a wide gap with few lines beyond it."""
    days = sorted(day for day in lines if EARLIEST <= day <= LATEST) or sorted(lines)
    total = sum(lines[day] for day in days)
    few = max(1, FEW * total) if total >= LEAST_LINES else 0
    last, beyond, widest = days[-1], total, 0
    for before, after in pairwise(days):
        beyond, gap = beyond - lines[before], after - before
        if beyond <= few and gap > max(LEAST_GAP, WIDER * widest):
            last = before
            break
        widest = max(widest, gap)
    return Period(days[0], last, sum(n for day, n in lines.items() if not days[0] <= day <= last))


def reference_day(source: str, period: Period, trained: int | None, as_of: date | None) -> int:
    """The day from which recency counts."""
    if as_of is None:
        return max(period.last, trained or period.last)
    if day_of(as_of) < period.last:
        raise UserError(
            f"{source} has dates up to {date_of(period.last)}, after --as-of {as_of}. "
            "Use a later date."
        )
    return day_of(as_of)

"""The days that a table covers, without dates that stray far from the rest."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from elbowroom.errors import UserError, counted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of, day_of

# Outside these, a date stands for "none" or "never".
EARLIEST, LATEST = day_of(date(1970, 1, 2)), day_of(date(2098, 12, 31))
# Days without a line, before a date can be astray. Early ones may be of customers long lapsed.
GAP_AFTER, GAP_BEFORE = 180, 3650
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


def _core(days: list[int], lines: dict[int, int], least_gap: int) -> list[int]:
    """The days in order, up to a wide gap with only a few lines beyond it."""
    total = sum(lines[day] for day in days)
    allowed = max(1, FEW * total) if total >= LEAST_LINES else 0
    gaps = [abs(after - before) for before, after in pairwise(days)]
    end, beyond = len(days), 0
    for place in reversed(range(1, len(days))):
        beyond += lines[days[place]]
        if beyond > allowed:
            break
        if gaps[place - 1] > least_gap:
            usual = sorted(gaps[: place - 1])[:-1]  # the widest may lead to a stray at the far end
            end = place if gaps[place - 1] > WIDER * max(usual, default=0) else end
    return days[:end]


def of(lines: dict[int, int]) -> Period:
    """From the number of lines on each day."""
    days = sorted(day for day in lines if EARLIEST <= day <= LATEST) or sorted(lines)
    days = _core(_core(days, lines, GAP_AFTER)[::-1], lines, GAP_BEFORE)[::-1]
    return Period(days[0], days[-1], sum(lines.values()) - sum(lines[day] for day in days))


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

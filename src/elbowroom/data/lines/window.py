"""The days whose lines count."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

from elbowroom.config import Lines
from elbowroom.data.period import Period
from elbowroom.data.plan import Load
from elbowroom.errors import UserError
from elbowroom.notices import Notice, warning
from elbowroom.read.dates import date_of, day_of

Every = Literal["month", "quarter"]

HORIZONS = (365, 180, 90, 30)  # days, for what customers did next
HISTORY = 3  # times a horizon, that the lines must cover
QUIET_DAYS = 7  # before `until`, on which a shop may simply have sold nothing
MISSING_DAYS, MISSING_GAPS = 25, 10  # a gap is suspect from these days, and times the usual gap
ALIKE = 1.1  # the largest ratio between periods of one length


@dataclass(frozen=True)
class Window:
    first: int  # no earlier than the file's
    last: int

    @property
    def days(self) -> int:
        return self.last - self.first + 1

    def __str__(self) -> str:
        return f"{date_of(self.first)} to {date_of(self.last)}"


def ending(last: int, lines: Lines, span: Period) -> Window:
    return Window(max(span.first, last - lines.days + 1) if lines.days else span.first, last)


def _last_day(job: Load, lines: Lines, span: Period) -> tuple[int, str]:
    """Give the window's last day, and the parameter with which the user would change it."""
    if job.request.as_of:
        return day_of(job.request.as_of), "--as-of"
    setting = "--as-of" if job.request.scoring else "data.lines.until"
    if lines.until:
        return day_of(lines.until), setting
    return max(span.last, (job.known and job.known.last_day) or span.last), setting


def _gaps(job: Load, days: list[int]) -> list[Notice]:
    """Name each stretch since the pin that is far too long without lines, as a missing file is."""
    since, days = job.request.since, sorted(set(days))
    if since is None or not days:
        return []
    longest = max(MISSING_DAYS, MISSING_GAPS * (days[-1] - days[0]) / len(days))
    remedy = "Add the missing export, or the customers will seem to have bought less."
    return [
        warning(f"{job.source} has no lines from {Window(before + 1, after - 1)}.", remedy)
        for before, after in pairwise(days)
        if after > since and after - before > longest
    ]


def of(job: Load, lines: Lines, span: Period, days: list[int]) -> tuple[Window, list[Notice]]:
    """Find the window, from the `days` that have a line that counts."""
    last, setting = _last_day(job, lines, span)
    window, whole = ending(last, lines, span), Window(span.first, span.last)
    has = f"{job.source} has lines from {whole}"
    if last < span.first:
        raise UserError(f"{has}, all after {date_of(last)}. Set {setting} to a day among them.")
    # A file of customers who have lapsed may still be scored.
    lapsed = job.request.scoring and not (job.request.as_of or lines.until)
    if not (lapsed or any(window.first <= day <= window.last for day in days)):
        longer = "" if job.request.scoring else ", or raise data.lines.days"
        raise UserError(
            f"{has}, but none from {window}. Set {setting} to a day among them{longer}."
        )
    notices = []
    if (lines.days if job.request.as_of else lines.until) and last > span.last + QUIET_DAYS:
        remedy = f"Export the later lines, or set {setting} to {date_of(span.last)}."
        notices.append(warning(f"{has}, but the period runs to {date_of(last)}.", remedy))
    notices += _gaps(job, [day for day in days if day <= last])
    return window, notices + other_length(window.days, job.known.days if job.known else None)


def other_length(days: int | None, trained: int | None) -> list[Notice]:
    if not (days and trained) or 1 / ALIKE <= days / trained <= ALIKE:
        return []
    text = f"This period has {days:,} days, but the model was fitted to {trained:,}."
    return [warning(text, "Amounts and visits are not comparable: use a period of that length.")]


def horizon(window: Window, span: Period) -> int | None:
    """Say for how many days to follow customers, if the lines are long enough."""
    covered = min(window.last, span.last) - span.first + 1
    fitting = [days for days in HORIZONS if HISTORY * days <= covered]
    return fitting[0] if fitting and window.last <= span.last + QUIET_DAYS else None


def recent(since: int | None, window: Window, span: Period) -> int | None:
    """Count the days after `since` that can be compared with as many days before them."""
    if since is None or not span.first <= since < window.last:
        return None
    return min(window.last - since, (window.last - span.first + 1) // 2)


def ends(span: Period, every: Every) -> list[int]:
    """Give the last day of each month or quarter that ends within the file."""
    first, last = date_of(span.first), date_of(span.last)
    starts = (
        date(year, month, 1) for year in range(first.year, last.year + 2) for month in range(1, 13)
    )
    found = [start - timedelta(1) for start in starts if every == "month" or start.month % 3 == 1]
    return [day_of(end) for end in found if first <= end <= last]

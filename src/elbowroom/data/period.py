"""The days that a table covers, without dates that stray far from the rest."""

from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from elbowroom.data.database import Connection
from elbowroom.errors import UserError, counted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of, day_of, is_real_sql

LINES_BY_DAY = "lines_by_day"
FEW = 0.02  # of the lines, that may stray at either end
LEAST_LINES = 10  # among which one may stray
LEAST_GAP = 7  # days, which any shop may be closed for
WIDER = 3  # times any gap among the other dates
THINNER = 20  # lines that the gap would hold at the usual rate, for each line beyond it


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
                "but the dates do not stretch the period."
            )
        ]


def span_sql(lines_by_day: str) -> str:
    """The `earliest` and `latest` day of a table of `day` and `n`, its number of lines.

    The period ends at a gap that is wide beside the others, and has few lines beyond it.
    """
    few = f"greatest(1, {FEW} * sum(n) OVER ())"
    inner = "up_to > few AND from_on > few"
    first, last = (f"{end}(CASE WHEN {inner} THEN day END) OVER ()" for end in ("min", "max"))

    def is_cut(gap: str, beyond: str) -> str:
        is_wide = f"{gap} > {LEAST_GAP} AND {gap} > {WIDER} * coalesce(widest, 0)"
        is_thin = f"{beyond} <= few AND {gap} * total > {THINNER} * {beyond} * days"
        return f"total >= {LEAST_LINES} AND {is_wide} AND {is_thin}"

    return f"""SELECT
            coalesce(max(CASE WHEN {is_cut("ahead", "up_to")} THEN day + ahead END), min(day))
                AS earliest,
            coalesce(min(CASE WHEN {is_cut("behind", "from_on")} THEN day - behind END), max(day))
                AS latest
        FROM (SELECT *, {last} - {first} + 1 AS days,
                max(CASE WHEN {inner} AND up_to - n > few THEN behind END) OVER () AS widest
            FROM (SELECT day, n, {few} AS few, sum(n) OVER () AS total,
                    day - lag(day) OVER (ORDER BY day) AS behind,
                    lead(day) OVER (ORDER BY day) - day AS ahead,
                    sum(n) OVER (ORDER BY day) AS up_to, sum(n) OVER (ORDER BY day DESC) AS from_on
                FROM {lines_by_day} WHERE {is_real_sql("day")}) AS ranked) AS gaps"""


def of(db: Connection, lines: dict[int, int]) -> Period:
    """From the number of lines on each day, which stay in the database as LINES_BY_DAY."""
    db.register(LINES_BY_DAY, pa.table({"day": list(lines), "n": list(lines.values())}))
    [(first, last)] = db.rows(span_sql(LINES_BY_DAY))
    if first is None:
        first, last = min(lines), max(lines)
    return Period(first, last, sum(n for day, n in lines.items() if not first <= day <= last))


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

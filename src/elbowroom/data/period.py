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
WEEK = 7  # days, which any shop may be closed for
THINNER = 20  # lines that a gap would hold at the usual rate, for each line of a lone day beyond it
FAR = 180  # days, beyond which dates stray even if they lie close together
WIDER = 3  # times any gap among the other dates, for a gap to be far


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

    Among the first and last few lines, a day strays if it stands alone where the others lie thick,
    or beyond a far gap. A run of days after a holiday or a winter is business as usual.
    """
    gaps = f"""SELECT day, n, sum(n) OVER () AS total, greatest(1, {FEW} * sum(n) OVER ()) AS few,
            day - lag(day) OVER (ORDER BY day) AS behind,
            lead(day) OVER (ORDER BY day) - day AS ahead,
            sum(n) OVER (ORDER BY day) AS up_to, sum(n) OVER (ORDER BY day DESC) AS from_on
        FROM {lines_by_day} WHERE {is_real_sql("day")}"""
    # Dates that are months lie a month apart, and an off-season makes no shop less busy.
    measured = f"""SELECT *, greatest({WEEK}, 2 * min(behind) OVER ()) AS usual,
            least(coalesce(behind, ahead), coalesce(ahead, behind)) AS nearest,
            greatest({FAR}, {WIDER} * coalesce(
                max(CASE WHEN up_to - n > few AND from_on > few THEN behind END) OVER (), 0)) AS far
        FROM ({gaps}) AS gaps"""
    open_days = "sum(least(coalesce(behind, 1), usual)) OVER ()"
    is_lone = f"nearest > usual AND nearest * total > {THINNER} * (n - 0.5) * {open_days}"
    late, early = (
        f"max(CASE WHEN {gap} > far AND {beyond} <= few THEN 1 ELSE 0 END) OVER (ORDER BY {order})"
        for gap, beyond, order in (("behind", "from_on", "day"), ("ahead", "up_to", "day DESC"))
    )
    strays = f"{late} + {early} > 0 OR (least(up_to, from_on) <= few AND {is_lone})"
    return f"""SELECT min(day) AS earliest, max(day) AS latest FROM (
            SELECT day, CASE WHEN total >= {LEAST_LINES} AND ({strays}) THEN 1 END AS stray
            FROM ({measured}) AS measured) AS judged
        WHERE stray IS NULL"""


def of(db: Connection, lines: dict[int, int]) -> Period:
    """Find the period. The number of lines on each day stays in the table LINES_BY_DAY."""
    db.register(LINES_BY_DAY, pa.table({"day": list(lines), "n": list(lines.values())}))
    [(first, last)] = db.rows(span_sql(LINES_BY_DAY))
    if first is None:
        first, last = min(lines), max(lines)
    return Period(first, last, sum(n for day, n in lines.items() if not first <= day <= last))


def reference_day(source: str, period: Period, trained: int | None, as_of: date | None) -> int:
    """Give the day from which recency counts."""
    if as_of is None:
        return max(period.last, trained or period.last)
    if day_of(as_of) < period.last:
        raise UserError(
            f"{source} has dates up to {date_of(period.last)}, after --as-of {as_of}. "
            "Use a later date."
        )
    return day_of(as_of)

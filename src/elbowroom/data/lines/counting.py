"""From converted lines to the view `counted`, with all that is learned on the way."""

from dataclasses import dataclass

from elbowroom.config import Lines
from elbowroom.data import filling, period
from elbowroom.data.database import Connection
from elbowroom.data.dataset import Learned
from elbowroom.data.lines import ledger
from elbowroom.data.parts import Part, locate_row
from elbowroom.data.plan import Load
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import UserError, quoted
from elbowroom.read.dates import is_real_sql

CROWDED = 3  # times any other id's lines
GUEST_WORDS = r"guest|gast|anonym\w*|unknown|(walk.?in|cash)( sale| customer)?"
GUEST_NUMBERS = r"0+|-1|9{4,}"  # these stand for guests only where they are crowded


@dataclass(frozen=True)
class Counted:
    learned: Learned
    line_totals: ledger.LineTotals
    span: period.Period | None


def _learn(db: Connection, lines: Lines, job: Load) -> Learned:
    fills = filling.fills(db, job.source, job.plan, None, job.work)
    per_invoice = (
        lines.amount_per == "invoice" if lines.amount_per else ledger.holds_totals(db, lines)
    )
    if per_invoice and lines.category:
        raise UserError(
            f"{job.source}: {quoted(lines.amount[0])} holds each invoice's total, which has "
            "no one category. Name the lines' own amount, or remove data.lines.category."
        )
    whole = ledger.full_discount(db, fills) if lines.discount else 1
    return Learned(
        fills, per_invoice=per_invoice, full_discount=whole, nobody=ids_of_nobody(db, lines)
    )


def _check(line_totals: ledger.LineTotals, parts: list[Part], lines: Lines, job: Load) -> None:
    if line_totals.first_empty and job.data.missing != "drop":
        raise filling.refusal(*locate_row(parts, line_totals.first_empty), job.data, job.plan)
    if line_totals.first_too_large:
        part, at = locate_row(parts, line_totals.first_too_large)
        problem = f"the amount is beyond the limit of {ledger.LARGEST_AMOUNT:g} for a line."
        raise part.error(at, lines.amount[0], f"{problem} Correct it.")
    if not (reconciliation := line_totals.reconciliation({})).counted.rows:
        raise UserError(
            f"{job.source} has no customers left. Check data.id, data.missing and "
            f"data.lines.skip.\n{reconciliation.without_amounts()}"
        )


def booked(first: str | int, last: str | int) -> str:
    """A line whose date strays counts on the file's nearer end, and one with no real date last."""
    early = f"WHEN day < {first} AND {is_real_sql('day')} THEN {first}"
    return f"CASE WHEN day BETWEEN {first} AND {last} THEN day {early} ELSE {last} END"


def dated(lines: Lines, learned: Learned, first: str | int, last: str | int) -> str:
    """Give the columns of `counted` that come with a date, in a file from `first` to `last`."""
    occasion = "coalesce(invoice, ' ' || CAST(day AS TEXT))" if lines.invoice else "day"
    visit = "true" if learned.refunds_are_visits else "NOT refund"
    return f"""{visit} AS visit, {occasion} AS occasion, {booked(first, last)} AS booked,
        CASE WHEN day <= {last} AND {is_real_sql("day")} THEN day END AS seen"""


def count(db: Connection, parts: list[Part], lines: Lines, job: Load) -> Counted:
    ledger.identify(db, lines)
    learned = job.known or _learn(db, lines, job)
    ledger.create(db, lines, learned)
    line_totals = ledger.line_totals(db, lines)
    _check(line_totals, parts, lines, job)
    span = period.of(db, line_totals.days) if lines.date else None
    columns = f"*, {dated(lines, learned, span.first, span.last)}" if span else "*"
    db.rows(
        f"CREATE TEMP VIEW counted AS SELECT {columns} FROM ledger WHERE verdict = {Reason.KEPT}"
    )
    return Counted(learned, line_totals, span)


def ids_of_nobody(db: Connection, lines: Lines) -> list[str]:
    """Find the ids in the view `customers` that `drop_guests` and `house_account` leave out."""
    if not (lines.drop_guests or lines.house_account):
        return []
    found = db.rows(
        f"""SELECT who FROM (
                SELECT who, count(*) > {CROWDED} * lead(count(*)) OVER busiest
                    AND row_number() OVER busiest = 1 AS crowded
                FROM customers WHERE who IS NOT NULL GROUP BY who
                WINDOW busiest AS (ORDER BY count(*) DESC))
            WHERE crowded AND $1 OR $2 AND (
                regexp_full_match(lower(who), $3) OR crowded AND regexp_full_match(who, $4))
            ORDER BY who""",
        *(lines.house_account, lines.drop_guests, GUEST_WORDS, GUEST_NUMBERS),
    )
    return [who for (who,) in found]

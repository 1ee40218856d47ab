"""From converted lines to the view `counted`, with all that is learned on the way."""

from dataclasses import dataclass

from elbowroom.config import Lines
from elbowroom.data import filling, period
from elbowroom.data.books import Reason
from elbowroom.data.context import Load
from elbowroom.data.database import Connection
from elbowroom.data.dataset import Learned
from elbowroom.data.lines import ledger, nobody
from elbowroom.data.parts import Part, locate_row
from elbowroom.errors import UserError, quoted
from elbowroom.read.dates import is_real_sql


@dataclass(frozen=True)
class Counted:
    learned: Learned
    tally: ledger.Tally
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
        fills, per_invoice=per_invoice, full_discount=whole, nobody=nobody.ids(db, lines)
    )


def _check(tally: ledger.Tally, parts: list[Part], lines: Lines, job: Load) -> None:
    if tally.first_empty and job.data.missing != "drop":
        raise filling.refusal(*locate_row(parts, tally.first_empty), job.data, job.plan)
    if tally.first_too_large:
        part, at = locate_row(parts, tally.first_too_large)
        problem = f"the amount is beyond the limit of {ledger.LARGEST_AMOUNT:g} for a line."
        raise part.error(at, lines.amount[0], f"{problem} Correct it.")
    if not (books := tally.books({})).counted.rows:
        raise UserError(
            f"{job.source} has no customers left. Check data.id, data.missing and "
            f"data.lines.skip.\n{books.without_amounts()}"
        )


def booked(first: str | int, last: str | int) -> str:
    """A line whose date strays counts on the file's nearer end, and one with no real date last."""
    early = f"WHEN day < {first} AND {is_real_sql('day')} THEN {first}"
    return f"CASE WHEN day BETWEEN {first} AND {last} THEN day {early} ELSE {last} END"


def dated(lines: Lines, learned: Learned, first: str | int, last: str | int) -> str:
    """The columns of `counted` that come with a date, in a file from `first` to `last`."""
    occasion = "coalesce(invoice, ' ' || CAST(day AS TEXT))" if lines.invoice else "day"
    visit = "true" if learned.refunds_are_visits else "NOT refund"
    return f"""{visit} AS visit, {occasion} AS occasion, {booked(first, last)} AS booked,
        CASE WHEN day <= {last} AND {is_real_sql("day")} THEN day END AS seen"""


def count(db: Connection, parts: list[Part], lines: Lines, job: Load) -> Counted:
    ledger.identify(db, lines)
    learned = job.known or _learn(db, lines, job)
    ledger.create(db, lines, learned)
    tally = ledger.tally(db, lines)
    _check(tally, parts, lines, job)
    span = period.of(db, tally.days) if lines.date else None
    columns = f"*, {dated(lines, learned, span.first, span.last)}" if span else "*"
    db.rows(
        f"CREATE TEMP VIEW counted AS SELECT {columns} FROM ledger WHERE verdict = {Reason.KEPT}"
    )
    return Counted(learned, tally, span)

"""Which lines count, and for how much: the view `ledger`, and its reconciliation."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data.database import Connection, id_key
from elbowroom.data.dataset import Learned
from elbowroom.data.parts import Part
from elbowroom.data.reconciliation import Entry, Reason, Reconciliation
from elbowroom.read.cells import literal
from elbowroom.read.source import PART_ROWS

MILLIONTHS = 10**6  # amounts are added as integers, so that the order of the lines has no say
LARGEST_AMOUNT = 9e12
LEAST_INVOICES = 5  # of several lines, whose amounts can show that they are totals
INVOICE = "who, invoice"  # two customers may share a number
FIRST_LINES = 2000  # a quick look at these settles most files


def _cell(j: int, fill: float | None) -> str:
    cell = f"nullif(f{j}, 'nan'::DOUBLE)"
    return cell if fill is None else f"coalesce({cell}, {fill!r}::DOUBLE)"


def holds_totals(db: Connection, lines: Lines) -> bool:
    """Whether each invoice of several lines has one amount, on all its lines or on one."""
    if not lines.invoice or len(lines.amount) != 1:
        return False
    # Equal amounts on different days are instalments.
    differs = "min(cell) < max(cell)" + (" OR min(day) < max(day)" if lines.date else "")

    def invoices(source: str) -> list[int]:
        query = f"""SELECT count(*), count(*) FILTER (differs), count(DISTINCT high) FROM (
            SELECT {differs} AS differs, max(cell) AS high
            FROM (SELECT *, {_cell(0, None)} AS cell FROM {source}
                  WHERE reason = {Reason.KEPT} AND invoice IS NOT NULL)
            GROUP BY {INVOICE} HAVING count(*) > 1)"""
        return list(db.rows(query)[0])

    if invoices(f"(FROM customers LIMIT {FIRST_LINES})")[1]:
        return False
    count, varying, amounts = invoices("customers")
    # At a flat price, equal lines are what one expects.
    return count >= LEAST_INVOICES and not varying and amounts > min(count, 200) / 2


def _skipped(lines: Lines) -> str:
    if not lines.invoice:
        return "skip"
    # Shops write an order's status on its first line only.
    others = f"min(CASE WHEN skip THEN 1 WHEN NOT skip THEN 0 END) OVER (PARTITION BY {INVOICE})"
    return f"coalesce(skip, {others} = 1 AND invoice IS NOT NULL)"


def identify(db: Connection, lines: Lines) -> None:
    """Make the view `customers` from `lines`, with `who` for what each id is compared by."""
    source = "lines"
    if lines.fill_down:
        # A line without a customer gets the one above it, which may stand in a heading.
        above = f"""last_value(CASE WHEN reason <> {Reason.TOTAL} THEN id END IGNORE NULLS)
                    OVER (ORDER BY position)"""
        db.rows(
            f"""CREATE TABLE filled AS SELECT * REPLACE (
                    CASE WHEN id IS NULL AND reason = {Reason.KEPT} THEN {Reason.NO_CUSTOMER}
                    ELSE reason END AS reason)
                FROM (SELECT * REPLACE ({above} AS id) FROM lines)"""
        )
        source = "filled"
    # The ids of lines are trimmed already, so one in ASCII that is no address is its own key.
    is_plain = "strlen(id) = length(id) AND NOT contains(id, '@')"
    who = f"CASE WHEN {is_plain} THEN id ELSE {id_key('id')} END"
    db.rows(f"CREATE VIEW customers AS SELECT *, {who} AS who FROM {source}")


def full_discount(db: Connection, fills: list[float | None]) -> int:
    """A discount is a share of the price, or a percentage if any is above 1."""
    largest = db.value(f"SELECT max({_cell(len(fills) - 1, 0.0)}) FROM customers")
    return 100 if largest > 1 else 1


def select(lines: Lines, learned: Learned, source: str, cells: list[str], whole: str) -> str:
    """Write the query that judges and prices each line.

    It adds `verdict`, `money` as read, `gross` and `units` in millionths, and `refund`. `cells` is
    the SQL for each number column, and `whole` that which rounds to an integer.
    """
    money = " * ".join(cells[: len(lines.amount)]) or "0"
    if lines.discount:
        money += f" * (1 - {cells[-1]} / {learned.full_discount})"
    gross = units = whole.format(f"money * {MILLIONTHS}")
    if lines.refunds:
        units = f"CASE WHEN flagged THEN -abs({gross}) ELSE {gross} END"
    refund = f"({units}) < 0"
    if lines.refunded:
        back = whole.format(f"abs({cells[len(lines.amount)]}) * {MILLIONTHS}")
        units, refund = f"({units}) - {back}", f"({refund} OR ({gross} = 0 AND {back} > 0))"
    verdicts = {"reason": f"reason <> {Reason.KEPT}"}
    if learned.nobody:
        verdicts[f"{Reason.NO_CUSTOMER}"] = f"who IN ({', '.join(map(literal, learned.nobody))})"
    skipped = [_skipped(lines)] if lines.skip else []
    if lines.drop_negative:
        skipped.append("money < 0")
    if skipped:
        verdicts[f"{Reason.SKIPPED}"] = " OR ".join(skipped)
    if learned.per_invoice:
        order = ["reason", "coalesce(skip, FALSE)"] if lines.skip else ["reason"]
        order += ["abs(money) DESC NULLS LAST", *(["day"] if lines.date else []), "position"]
        # A refund that carries its sale's number is a total of its own.
        invoice = f"{INVOICE}, coalesce({refund}, FALSE)"
        again = f"row_number() OVER (PARTITION BY {invoice} ORDER BY {', '.join(order)}) > 1"
        verdicts[f"{Reason.SAME_INVOICE}"] = f"invoice IS NOT NULL AND {again}"
    verdicts[f"{Reason.EMPTY_CELLS}"] = (
        "money IS NULL OR day IS NULL" if lines.date else "money IS NULL"
    )
    cases = " ".join(f"WHEN {condition} THEN {reason}" for reason, condition in verdicts.items())
    return f"""SELECT *, {gross} AS gross, {units} AS units, {refund} AS refund,
            CASE {cases} ELSE {Reason.KEPT} END AS verdict
        FROM (SELECT *, {money} AS money FROM {source}) AS priced"""


def create(db: Connection, lines: Lines, learned: Learned) -> None:
    cells = [_cell(j, fill) for j, fill in enumerate(learned.fills)]
    query = select(lines, learned, "customers", cells, "try_cast({} AS BIGINT)")
    # Windows are too costly to work out for each use.
    kind = "TABLE" if learned.per_invoice or (lines.skip and lines.invoice) else "VIEW"
    db.rows(f"CREATE TEMP {kind} ledger AS {query}")


@dataclass(frozen=True)
class _DayTotal:
    reason: Reason
    day: int | None
    rows: int
    gross: int
    net: int
    first: int  # positions in the file
    first_too_large: int | None


@dataclass(frozen=True)
class LineTotals:
    entries: list[_DayTotal]
    has_amounts: bool

    @property
    def days(self) -> dict[int, int]:
        """Give the number of lines on each day, whether they count or not."""
        days = Counter[int]()
        for entry in self.entries:
            if entry.day is not None:
                days[entry.day] += entry.rows
        return days

    @property
    def counted_days(self) -> list[int]:
        return [e.day for e in self.entries if e.reason is Reason.KEPT and e.day is not None]

    @property
    def first_empty(self) -> int | None:
        return min((e.first for e in self.entries if e.reason is Reason.EMPTY_CELLS), default=None)

    @property
    def first_too_large(self) -> int | None:
        kept = (entry.first_too_large for entry in self.entries if entry.reason is Reason.KEPT)
        return min(filter(None, kept), default=None)

    def reconciliation(self, outside: dict[int | None, Reason]) -> Reconciliation:
        """Give the reconciliation, as yet without customers and period.

        `outside` holds the days that the window lacks.
        """
        rows, gross, net = Counter[Reason](), Counter[Reason](), Counter[Reason]()
        for entry in self.entries:
            reason = entry.reason or outside.get(entry.day, Reason.KEPT)
            rows[reason] += entry.rows
            gross[reason] += entry.gross
            net[reason] += entry.net
        left_out = [reason for reason in Reason if reason and rows[reason]]

        def summed(count: int, units: int) -> Entry:
            return Entry(count, units / MILLIONTHS if self.has_amounts else None)

        return Reconciliation(
            read=summed(rows.total(), gross.total()),
            left_out={why.words: summed(rows[why], gross[why]) for why in left_out},
            counted=summed(rows[Reason.KEPT], net[Reason.KEPT]),
            customers=0,
            refunds=(gross[Reason.KEPT] - net[Reason.KEPT]) / MILLIONTHS,
        )


def line_totals(db: Connection, lines: Lines) -> LineTotals:
    rows = db.rows(
        f"""SELECT verdict, {"day" if lines.date else "NULL"}, count(*),
                   coalesce(sum(gross), 0), coalesce(sum(units), 0),
                   min(position), min(position) FILTER (abs(money) > {LARGEST_AMOUNT})
            FROM ledger GROUP BY 1, 2"""
    )
    return LineTotals(
        [_DayTotal(Reason(verdict), *rest) for verdict, *rest in rows], bool(lines.amount)
    )


def verdicts(db: Connection, parts: list[Part], verdict: str) -> list[Array]:
    """Say for each part why each row is left out."""
    ends = np.cumsum([part.rows for part in parts])
    found = np.zeros(ends[-1], np.uint8)
    query = f"SELECT position, {verdict} AS why FROM ledger WHERE why <> {Reason.KEPT}"
    for batch in db.batches(query, PART_ROWS):
        found[batch["position"].to_numpy() - 1] = batch["why"].to_numpy()
    return np.split(found, ends[:-1])

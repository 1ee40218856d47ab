"""What was read, left out and counted, so that an analyst can tie the result to the source."""

from datetime import date
from enum import IntEnum

from msgspec.structs import replace

from elbowroom.display import table
from elbowroom.notices import Notice, warning
from elbowroom.records import Record


class Reason(IntEnum):
    """Why a row is left out."""

    KEPT = 0
    HEADING_OR_NOTE = 1
    TOTAL = 2
    STATISTIC = 3
    NO_FIGURES = 4
    NO_CUSTOMER = 5
    SKIPPED = 6
    SAME_INVOICE = 7
    EMPTY_CELLS = 8
    BEFORE_THE_PERIOD = 9
    AFTER_THE_PERIOD = 10
    REPEATED_ROW = 11
    UNREADABLE = 12  # until it proves to be a total; else an error
    IN_ANOTHER_FILE = 13

    @property
    def words(self) -> str:
        if self is Reason.SAME_INVOICE:
            return "invoice already counted"
        return self.name.lower().replace("_", " ")


MUCH = 0.05
REMEDIES = {
    Reason.NO_CUSTOMER: "Check data.id, if those lines should have a customer.",
    Reason.EMPTY_CELLS: "Fill those cells, or add their keys to the side table that gives them.",
    Reason.SKIPPED: "Check data.lines.skip.",
}


class Entry(Record, frozen=True):
    rows: int
    amount: float | None = None  # for invoice lines


class Reconciliation(Record, frozen=True):
    read: Entry
    left_out: dict[str, Entry]  # by the reason's words
    counted: Entry
    customers: int
    refunds: float = 0.0  # taken off the counted lines' own amounts
    currency: str | None = None
    period: tuple[date, date] | None = None

    @property
    def rows_left_out(self) -> int:
        return self.read.rows - self.counted.rows

    def without_amounts(self) -> "Reconciliation":
        """Leave out the money, for a log that many can read.

        The difference of two totals may be one customer's spending.
        """
        left_out = {reason: Entry(entry.rows) for reason, entry in self.left_out.items()}
        read, counted = Entry(self.read.rows), Entry(self.counted.rows)
        return replace(self, read=read, left_out=left_out, counted=counted, refunds=0.0)

    def losses(self, *reasons: Reason) -> list[Notice]:
        """Warn of each reason that leaves out much of the money, or of the rows."""
        found = []
        for reason in (reason for reason in reasons if reason.words in self.left_out):
            entry = self.left_out[reason.words]
            shares = {"rows": entry.rows / self.read.rows}
            if entry.amount and self.counted.amount is not None:
                whole = abs(entry.amount) + abs(self.counted.amount)
                shares = {"money": abs(entry.amount) / whole} | shares
            if large := [what for what, share in shares.items() if share >= MUCH]:
                text = f"Left out: {shares[large[0]]:.0%} of the {large[0]} ({reason.words})."
                found.append(warning(text, REMEDIES[reason]))
        return found

    def entries(self) -> list[tuple[str, str, str]]:
        """Give a label, rows and an amount for each line of the reconciliation."""

        def entry(label: str, found: Entry) -> tuple[str, str, str]:
            return label, f"{found.rows:,}", "" if found.amount is None else f"{found.amount:,.2f}"

        lines = [entry("read", self.read)]
        lines += [entry(f"left out: {reason}", found) for reason, found in self.left_out.items()]
        if self.refunds:
            lines.append(("taken off: refunds", "", f"{self.refunds:,.2f}"))
        if self.counted.amount is not None:
            lines.append(entry("counted", self.counted))
        return [*lines, ("customers", f"{self.customers:,}", "")]

    def __str__(self) -> str:
        amount = "" if self.counted.amount is None else f"amount {self.currency or ''}".strip()
        text = table(["", "rows", amount], self.entries(), left=1)
        if self.period:
            first, last = self.period
            text += f"\nPeriod: {first} to {last}."
        return text

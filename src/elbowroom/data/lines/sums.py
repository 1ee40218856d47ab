"""Invoice lines, summed to one row for each customer."""

from dataclasses import dataclass

import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data import database, filling, period
from elbowroom.data.books import Reason
from elbowroom.data.context import Load
from elbowroom.data.convert import Converted
from elbowroom.data.database import Connection
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.fields import Field
from elbowroom.data.lines import categories, ledger
from elbowroom.data.parts import Part, with_column, write_part
from elbowroom.errors import UserError, quoted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of
from elbowroom.read.names import locate
from elbowroom.read.source import PART_ROWS

RFM = ["recency", "frequency", "monetary"]
PART_CELLS = 2**22
IN_MONEY = f"::DOUBLE / {ledger.MILLIONTHS}"


@dataclass(frozen=True)
class _Summer:
    db: Connection
    parts: list[Part]
    lines: Lines
    job: Load

    def per_invoice(self) -> bool:
        lines = self.lines
        if self.job.known:
            return self.job.known.per_invoice
        if lines.amount_per:
            return lines.amount_per == "invoice"
        return ledger.holds_totals(self.db, lines)

    def check(self, tally: ledger.Tally, per_invoice: bool) -> None:
        data, lines = self.job.data, self.lines
        if per_invoice and lines.category:
            raise UserError(
                f"{self.job.source}: {quoted(lines.amount[0])} holds each invoice's total, which has "
                "no one category. Name the lines' own amount, or remove data.lines.category."
            )
        if tally.first_empty and data.missing != "drop":
            part, at = ledger.place(self.parts, tally.first_empty)
            raise filling.refusal(part, at, data, self.job.plan)
        if tally.first_too_large:
            part, at = ledger.place(self.parts, tally.first_too_large)
            problem = f"the amount is beyond the limit of {ledger.LARGEST_AMOUNT:g} for a line."
            raise part.error(at, lines.amount[0], f"{problem} Correct it.")
        if not tally.books.counted.rows:
            raise UserError(
                f"{self.job.source} has no customers left. Check data.id, data.missing and "
                f"data.lines.skip.\n{tally.books}"
            )

    def visits(self, span: period.Period, learned: Learned) -> dict[str, str]:
        """Recency and frequency. Who made no visit is as old as the period is long."""
        visit = "true" if learned.refunds_are_visits else "NOT refund"
        occasion = "coalesce(invoice, ' ' || day)" if self.lines.invoice else "day"
        dated = f"{visit} AND day BETWEEN {span.first} AND {span.last}"
        last_visit = f"coalesce(max(CASE WHEN {dated} THEN day END), {learned.first_day})"
        return {
            "recency": f"{learned.last_day} - {last_visit}",
            "frequency": f"count(DISTINCT CASE WHEN {visit} THEN {occasion} END)",
        }

    def write(self, sums: list[str]) -> list[Part]:
        columns = [f"({total})::DOUBLE AS f{j}" for j, total in enumerate(sums)]
        columns += [
            f"CASE WHEN min(d{j}) < max(d{j}) THEN NULL ELSE min(d{j}) END AS d{j}"
            for j in self.job.plan.describe
        ]
        columns.append(f"sum(units){IN_MONEY} AS value")
        join = "JOIN slots ON coalesce(category, '') = spelling" if self.lines.category else ""
        query = f"""SELECT min(position) AS row, min(id) AS id, {", ".join(columns)}
                    FROM counted {join} GROUP BY trim(id) ORDER BY 1"""
        parts: list[Part] = []
        for batch in self.db.batches(query, min(PART_ROWS, PART_CELLS // len(sums))):
            path = self.job.folder.absolute() / f"sums-{len(parts):06}.parquet"
            write_part(path, pa.table(batch))
            parts.append(Part(path, "", len(batch), len(sums)))
        return parts

    def add_up(self) -> Dataset:
        db, data, lines, known = self.db, self.job.data, self.lines, self.job.known
        if lines.fill_down:
            ledger.fill_down(db)
        learned = known or Learned(
            filling.fills(db, self.job.source, self.job.plan, None, self.job.work)
        )
        learned = replace(learned, per_invoice=self.per_invoice())
        if lines.discount and not known:
            learned = replace(learned, full_discount=ledger.full_discount(db, learned.fills))
        ledger.create(db, lines, learned)
        tally = ledger.tally(db, lines)
        self.check(tally, learned.per_invoice)
        db.rows(f"CREATE TEMP VIEW counted AS FROM ledger WHERE verdict = {Reason.KEPT}")

        books, given, money = tally.books, {}, ["monetary"]
        notices: list[Notice] = []
        if learned.per_invoice:
            notices.append(note(f"{quoted(lines.amount[0])} counts once for each invoice."))
        if lines.category:
            chosen = categories.choose(db, data.features, RFM, known)
            learned = replace(learned, categories=chosen.names, other=chosen.other)
            money, notices = chosen.features, notices + chosen.notices
            for slot, name in enumerate(chosen.features):
                given[name] = f"sum(CASE WHEN slot = {slot} THEN units ELSE 0 END){IN_MONEY}"
        if lines.date:
            span = period.of(tally.days)
            last = period.reference_day(self.job.source, span, learned.last_day, self.job.as_of)
            first = min(span.first, learned.first_day or span.first)
            learned = replace(learned, first_day=first, last_day=last)
            books = replace(books, period=(date_of(span.first), date_of(span.last)))
            given |= self.visits(span, learned)
            notices += span.notices()
        if lines.date or not lines.category:
            given["monetary"] = f"sum(units){IN_MONEY}"

        features = data.features or list(given)
        asked = dict.fromkeys(features, "data.features (leave it empty for all that lines give)")
        places = locate(f"{self.job.source}, summed by customer,", list(given), asked)
        names = [list(given)[places[feature]] for feature in features]
        parts = self.write([given[name] for name in names])
        money = [feature for feature, name in zip(features, names, strict=True) if name in money]
        books = replace(books, customers=sum(part.rows for part in parts))
        return Dataset(
            self.job.source,
            list(map(Field, features)),
            money,
            list(self.job.plan.describe.values()),
            ["value"],
            parts,
            learned,
            books,
            notices,
        )


def _judged(item: Converted, why: Array) -> Part:
    if (why == item.reasons).all():
        return item.part
    return item.part.rewritten(with_column(item.part.read(), "reason", why))


def gather(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[Dataset, list[Array]]:
    """The customers, and for each part of the lines why each is left out."""
    assert job.data.lines
    parts = [_judged(item, why) for item, why in zip(converted, reasons, strict=True)]
    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        dataset = _Summer(db, parts, job.data.lines, job).add_up()
        return dataset, ledger.verdicts(db, parts) if dataset.books.left_out else reasons

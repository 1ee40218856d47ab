"""Invoice lines, summed to one row for each customer."""

from dataclasses import dataclass

import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data import database
from elbowroom.data.books import Reason
from elbowroom.data.context import Load
from elbowroom.data.convert import Converted
from elbowroom.data.database import Connection
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.fields import Field
from elbowroom.data.lines import categories, counting, ledger, measures, window
from elbowroom.data.lines.measures import Days
from elbowroom.data.lines.window import Window
from elbowroom.data.parts import Part, with_column, write_part
from elbowroom.data.period import LINES_BY_DAY, Period
from elbowroom.errors import counted, quoted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import PART_ROWS

PART_CELLS = 2**22
WITH_SLOTS = "JOIN slots ON coalesce(category, '') = spelling"


def days_of(found: Window, known: Learned | None) -> Days:
    oldest = min(found.first, (known and known.first_day) or found.first)
    return Days(found.first, found.last, oldest)


def chosen(given: dict[str, str], names: list[str], source: str, parameter: str) -> list[str]:
    """The SQL for each name."""
    places = locate(f"{source}, summed by customer,", list(given), dict.fromkeys(names, parameter))
    return [list(given.values())[places[name]] for name in names]


@dataclass(frozen=True)
class _Summer:
    db: Connection
    lines: Lines
    job: Load
    slots: list[str]  # the categories, with the one that the rest fold into
    days: Days | None

    def features(self, names: list[str], days: Days | None) -> list[str]:
        parameter = "data.features (with lines, other columns go in data.describe)"
        return chosen(measures.every(self.slots, days), names, self.job.source, parameter)

    def describing(self) -> list[tuple[Field, str]]:
        """The category's own column stands for each category's share."""
        job, given, found = self.job, measures.every(self.slots, self.days), []
        for j, name in enumerate(job.data.describe):
            if name_key(name) == name_key(self.lines.category or ""):
                shares = [f"{slot}{measures.SHARE}" for slot in self.slots]
                found += [(Field(share, unit="share"), given[share]) for share in shares]
            elif field := job.plan.describe.get(j):
                several = "'(several)'" if field.kind == "category" else "NULL"
                own = f"CASE WHEN min(d{j}) < max(d{j}) THEN {several} ELSE min(d{j}) END"
                found.append((field, own))
            else:
                [total] = chosen(given, [name], job.source, "data.describe")
                found.append((self.field(name), f"({total})::DOUBLE"))
        return found

    def field(self, name: str) -> Field:
        return Field(name, unit=measures.unit(name, self.slots))

    def ahead(self, names: list[str], earlier: Window, last: int) -> dict[str, str]:
        """The features as of an earlier day, and what followed."""
        days, after = days_of(earlier, None), Days(earlier.last + 1, last, last)
        totals = self.features(names, days)
        return {f"e{j}": f"({total})::DOUBLE" for j, total in enumerate(totals)} | {
            "known": f"min(booked) <= {earlier.last}",
            "came_back": f"bool_or(visit AND booked BETWEEN {after.first} AND {after.last})",
            "spent_next": measures.spent(after),
        }

    def write(self, columns: dict[str, str], width: int) -> list[Part]:
        selected = ", ".join(f"{total} AS {name}" for name, total in columns.items())
        query = f"""SELECT min(position) AS row, max(id) AS id, {selected}
            FROM counted {WITH_SLOTS if self.lines.category else ""}
            {f"WHERE booked <= {self.days.last}" if self.days else ""}
            GROUP BY who ORDER BY 1"""
        parts: list[Part] = []
        for batch in self.db.batches(query, min(PART_ROWS, PART_CELLS // len(columns))):
            path = self.job.folder.absolute() / f"sums-{len(parts):06}.parquet"
            write_part(path, pa.table(batch))
            parts.append(Part(path, "", len(batch), width))
        return parts


def _lapsed(parts: list[Part], found: Window) -> list[Notice]:
    count = sum(int(part.column("lapsed").sum()) for part in parts)
    if not count:
        return []
    text = f"Lapsed, with lines only before {date_of(found.first)}: {counted(count, 'customer')}."
    return [note(text, "They stay, with their true recency, no visits and no spending.")]


def _side(found: Window, span: Period) -> str:
    """The SQL for why the window leaves a line of some `day` out, if it does."""
    day = counting.booked(span.first, span.last)
    return f"""CASE WHEN {day} < {found.first} THEN {Reason.BEFORE_THE_PERIOD}
        WHEN {day} > {found.last} THEN {Reason.AFTER_THE_PERIOD} ELSE {Reason.KEPT} END"""


def _days_outside(db: Connection, found: Window, span: Period) -> dict[int | None, Reason]:
    sides = db.rows(f"SELECT day, {_side(found, span)} FROM {LINES_BY_DAY}")
    return {day: Reason(side) for day, side in sides}


def _add_up(
    db: Connection, lines: Lines, job: Load, read: counting.Counted
) -> tuple[Dataset, Window | None]:
    learned, span, found, days, horizon = read.learned, read.span, None, None, None
    notices: list[Notice] = []
    if learned.per_invoice and lines.amount:
        notices.append(note(f"{quoted(lines.amount[0])} counts once for each invoice."))
    if span:
        found, said = window.of(job, lines, span, read.tally.counted_days)
        days, horizon = (
            days_of(found, job.known),
            None if job.known else window.horizon(found, span),
        )
        learned = replace(learned, first_day=found.first, last_day=found.last, days=found.days)
        notices += span.notices() + said
    slots: list[str] = []
    if lines.category:
        picked = categories.choose(db, [*job.data.features, *job.data.describe], days, job.known)
        learned = replace(
            learned, categories=picked.names, other=picked.other, spellings=picked.spellings
        )
        slots, notices = learned.slots, notices + picked.notices

    summer = _Summer(db, lines, job, slots, days)
    usual = list(measures.usual(slots, days)) if lines.amount else measures.WITHOUT_AMOUNTS
    names, describing = job.data.features or usual, summer.describing()
    columns = {
        f"f{j}": f"({total})::DOUBLE" for j, total in enumerate(summer.features(names, days))
    }
    columns |= {f"d{j}": total for j, (_, total) in enumerate(describing)}
    columns["value"] = measures.spent(days)
    if found and span:
        columns["lapsed"] = f"max(booked) < {found.first}"
        if horizon:
            columns |= summer.ahead(
                names, window.ending(found.last - horizon, lines, span), found.last
            )
    parts = summer.write(columns, len(names))

    books = read.tally.books(_days_outside(db, found, span) if found and span else {})
    period = (date_of(found.first), date_of(found.last)) if found else None
    amounts = set(map(name_key, slots or ["monetary"]))
    dataset = Dataset(
        source=job.source,
        fields=[summer.field(name) for name in names],
        money=[name for name in names if name_key(name) in amounts],
        describe=[field for field, _ in describing],
        value=["value"] if lines.amount else [],
        parts=parts,
        learned=learned,
        books=replace(books, customers=sum(part.rows for part in parts), period=period),
        notices=notices + (_lapsed(parts, found) if found else []),
        horizon=horizon,
    )
    return dataset, found


def judged(converted: list[Converted], reasons: list[Array]) -> list[Part]:
    """The parts, with the reasons that only the whole file could give."""
    parts = [item.part for item in converted]
    for number, (item, why) in enumerate(zip(converted, reasons, strict=True)):
        if (why != item.reasons).any():
            parts[number] = item.part.rewritten(with_column(item.part.read(), "reason", why))
    return parts


def gather(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[Dataset, list[Array]]:
    """The customers, and for each part of the lines why each is left out."""
    lines, parts = job.data.lines, judged(converted, reasons)
    assert lines
    with database.connect(job.work.scratch, lines=[part.path for part in parts]) as db:
        read = counting.count(db, parts, lines, job)
        dataset, found = _add_up(db, lines, job, read)
        if not dataset.books.left_out:
            return dataset, reasons
        verdict = "verdict"
        if found and read.span:
            side = _side(found, read.span)
            verdict = f"CASE WHEN verdict <> {Reason.KEPT} THEN verdict ELSE {side} END"
        return dataset, ledger.verdicts(db, parts, verdict)

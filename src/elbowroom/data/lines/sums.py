"""Invoice lines, summed to one row for each customer."""

from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data import database
from elbowroom.data.convert import Converted
from elbowroom.data.database import Connection
from elbowroom.data.dataset import Dataset, HeldBack, Learned
from elbowroom.data.fields import Field, Number
from elbowroom.data.lines import categories, counting, ledger, measures, window
from elbowroom.data.lines.measures import Features, SqlWindow
from elbowroom.data.lines.window import Window
from elbowroom.data.parts import Part, blank_column, describing_column, with_column, write_part
from elbowroom.data.period import LINES_BY_DAY, Period
from elbowroom.data.plan import Load
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import counted, quoted
from elbowroom.notices import Notice, note
from elbowroom.read.dates import date_of
from elbowroom.read.names import name_key
from elbowroom.read.source import PART_ROWS

PART_CELLS = 2**22
IDENTITY = {"row": "min(position)", "id": "max(id)"}
OUTCOMES = {"next_spend": "spent_next", "came_back": "came_back"}  # and their columns
WITH_SLOTS = "JOIN slots ON coalesce(category, '') = spelling"


def days_of(found: Window, known: Learned | None) -> SqlWindow:
    oldest = min(found.first, (known and known.first_day) or found.first)
    return SqlWindow(found.first, found.last, oldest)


def _describing(
    lines: Lines, job: Load, slots: list[str], days: SqlWindow | None
) -> list[tuple[Field, str]]:
    """List each describing column with its SQL. The category stands for each category's share."""

    def summed(name: str) -> tuple[Field, str]:
        [total] = measures.named([name], slots, days, job.source, "data.describe")
        blank = measures.undefined(name, slots, days) or "FALSE"
        known = f"CASE WHEN NOT {blank} THEN ({total})::DOUBLE END"
        return Number(name, measures.unit(name, slots)), known

    found = []
    for j, name in enumerate(job.data.describe):
        if name_key(name) == name_key(lines.category or ""):
            found += [summed(f"{slot}{measures.SHARE}") for slot in slots]
        elif field := job.plan.describe.get(j):
            cell, several = describing_column(j), "'(several)'" if field.has_levels else "NULL"
            own = f"CASE WHEN min({cell}) < max({cell}) THEN {several} ELSE min({cell}) END"
            found.append((field, own))
        else:
            found.append(summed(name))
    return found


def _write(db: Connection, query: str, folder: Path, stem: str, width: int) -> list[Part]:
    """Write a query's customers as parts, in the order of their first lines."""
    parts: list[Part] = []
    rows = min(PART_ROWS, PART_CELLS // width)
    for batch in db.batches(f"{query} ORDER BY row", rows):
        path = folder.absolute() / f"{stem}-{len(parts):06}.parquet"
        write_part(path, pa.table(batch))
        parts.append(Part(path, "", len(batch), width))
    return parts


def _held_back(
    db: Connection, features: Features, found: Window, span: Period, lines: Lines, job: Load
) -> HeldBack | None:
    """Give the customers as of an earlier day with what followed, if the lines are long enough."""
    if job.request.scoring or not (days := window.horizon(found, span)):
        return None
    earlier = window.ending(found.last - days, lines, span)
    after = SqlWindow(earlier.last + 1, found.last, found.last)
    following = IDENTITY | {
        "came_back": f"bool_or(visit AND booked BETWEEN {after.first} AND {after.last})",
        "spent_next": measures.spent(after),
    }
    query = features.as_of(_source(lines), days_of(earlier, None), "who", following, found.last)
    return HeldBack(days, _write(db, query, job.folder, "earlier", len(features.names)))


def _spent_recently(last: int, days: int) -> dict[str, str]:
    ends = {"spent_before": last - days, "spent_after": last}
    return {name: measures.spent(SqlWindow(end - days + 1, end, end)) for name, end in ends.items()}


def _source(lines: Lines) -> str:
    return f"counted {WITH_SLOTS}" if lines.category else "counted"


def _lapsed(parts: list[Part], found: Window) -> list[Notice]:
    count = sum(int(part.column("lapsed").sum()) for part in parts)
    if not count:
        return []
    text = f"Lapsed, with lines only before {date_of(found.first)}: {counted(count, 'customer')}."
    return [note(text, "They stay, with their true recency, no visits and no spending.")]


def _side(found: Window, span: Period) -> str:
    """Give the SQL for why the window leaves a line of some `day` out, if it does."""
    day = counting.booked(span.first, span.last)
    return f"""CASE WHEN {day} < {found.first} THEN {Reason.BEFORE_THE_PERIOD}
        WHEN {day} > {found.last} THEN {Reason.AFTER_THE_PERIOD} ELSE {Reason.KEPT} END"""


def _days_outside(db: Connection, found: Window, span: Period) -> dict[int | None, Reason]:
    sides = db.rows(f"SELECT day, {_side(found, span)} FROM {LINES_BY_DAY}")
    return {day: Reason(side) for day, side in sides}


def _add_up(
    db: Connection, lines: Lines, job: Load, read: counting.Counted
) -> tuple[Dataset, Window | None]:
    learned, span, found, days = read.learned, read.span, None, None
    notices: list[Notice] = []
    if learned.per_invoice and lines.amount:
        notices.append(note(f"{quoted(lines.amount[0])} counts once for each invoice."))
    if span:
        found, said = window.of(job, lines, span, read.line_totals.counted_days)
        days = days_of(found, job.known)
        learned = replace(learned, first_day=found.first, last_day=found.last, days=found.days)
        notices += span.notices() + said
    slots: list[str] = []
    if lines.category:
        picked = categories.choose(db, [*job.data.features, *job.data.describe], days, job.known)
        learned = replace(
            learned, categories=picked.names, other=picked.other, spellings=picked.spellings
        )
        slots, notices = learned.slots, notices + picked.notices

    usual = list(measures.usual(slots, days)) if lines.amount else measures.WITHOUT_AMOUNTS
    names, describing = job.data.features or usual, _describing(lines, job, slots, days)
    features = Features(names, slots, job.source)
    more = IDENTITY | {describing_column(j): total for j, (_, total) in enumerate(describing)}
    undefined = (measures.undefined(name, slots, days) for name in names)
    blanks = {j: condition for j, condition in enumerate(undefined) if condition}
    more |= {blank_column(j): condition for j, condition in blanks.items()}
    recent_days = None
    if found and span:
        more[measures.TENURE] = measures.every(slots, days)[measures.TENURE]
        more["lapsed"] = f"max(booked) < {found.first}"
        if lines.amount and (recent_days := window.recent(job.request.since, found, span)):
            more |= _spent_recently(found.last, recent_days)
    query = features.as_of(_source(lines), days, "who", more)
    written = _write(db, query, job.folder, "sums", len(names))
    parts = [replace(part, blanks=list(blanks)) for part in written]

    reconciliation = read.line_totals.reconciliation(
        _days_outside(db, found, span) if found and span else {}
    )
    period = (date_of(found.first), date_of(found.last)) if found else None
    amounts = set(map(name_key, slots or ["monetary"]))
    dataset = Dataset(
        source=job.source,
        fields=[Number(name, measures.unit(name, slots)) for name in names],
        money=[name for name in names if name_key(name) in amounts],
        describe=[field for field, _ in describing],
        value=["value"] if lines.amount else [],
        parts=parts,
        learned=learned,
        reconciliation=replace(
            reconciliation, customers=sum(part.rows for part in parts), period=period
        ),
        notices=notices + (_lapsed(parts, found) if found else []),
        held_back=_held_back(db, features, found, span, lines, job) if found and span else None,
        recent_days=recent_days,
    )
    return dataset, found


def judged(converted: list[Converted], reasons: list[Array]) -> list[Part]:
    """Give the parts, with the reasons that only the whole file could give."""
    parts = [item.part for item in converted]
    for number, (item, why) in enumerate(zip(converted, reasons, strict=True)):
        if (why != item.reasons).any():
            parts[number] = item.part.rewritten(with_column(item.part.read(), "reason", why))
    return parts


def gather(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[Dataset, list[Array]]:
    """Give the customers, and for each part of the lines why each is left out."""
    lines, parts = job.data.lines, judged(converted, reasons)
    assert lines
    with database.connect(job.work.scratch, lines=[part.path for part in parts]) as db:
        read = counting.count(db, parts, lines, job)
        dataset, found = _add_up(db, lines, job, read)
        if not dataset.reconciliation.left_out:
            return dataset, reasons
        verdict = "verdict"
        if found and read.span:
            side = _side(found, read.span)
            verdict = f"CASE WHEN verdict <> {Reason.KEPT} THEN verdict ELSE {side} END"
        return dataset, ledger.verdicts(db, parts, verdict)

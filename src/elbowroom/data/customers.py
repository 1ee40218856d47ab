"""A table with a row for each customer: its rows sifted, its gaps filled, its ids checked."""

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data import database, filling, levels, period
from elbowroom.data.books import Books, Entry, Reason
from elbowroom.data.context import Load
from elbowroom.data.convert import Converted
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.parts import Part
from elbowroom.errors import UserError, counted, quoted


def _refuse_repeats(db: database.Connection, source: str, parts: list[Part], column: str) -> None:
    if not (repeat := database.first_repeat(db)):
        return
    places: list[str] = []
    for part in parts:
        same = pc.equal(pc.utf8_trim(part.ids(), " \u00a0\u3000"), repeat[0])
        where = "" if part.file == source else f" of {part.file}"
        rows = part.read(["row"])["row"].filter(same)[:2].to_pylist()
        places += [f"row {row}{where}" for row in rows]
        if len(places) > 1:
            break
    raise UserError(
        f"{source}, {' and '.join(places[:2])}, column {quoted(column)}: the id "
        f"{quoted(repeat[0])} is repeated ({counted(repeat[1], 'id')} in all). Keep one row for "
        "each customer or, if the rows are invoice lines, set data.lines."
    )


def _books(reasons: list[Array]) -> Books:
    counts = np.sum([np.bincount(why, minlength=len(Reason)) for why in reasons], axis=0).tolist()
    left_out = {
        reason.words: Entry(counts[reason]) for reason in Reason if reason and counts[reason]
    }
    return Books(Entry(sum(counts)), left_out, Entry(counts[Reason.KEPT]), counts[Reason.KEPT])


def _kept(part: Part, why: Array) -> Part:
    return part.rewritten(part.read().filter(why == Reason.KEPT)) if why.any() else part


def _as_numbers(parts: list[Part], job: Load) -> tuple[list[Part], Learned]:
    """Also what was learned of categories and dates."""
    fields, known, spread = (
        job.plan.numbers[: len(job.data.features)],
        job.known,
        job.work.spread(parts),
    )
    last_day, dated = None, [f"f{j}" for j, field in enumerate(fields) if field.kind == "date"]
    if dated and (days := spread.total(levels.rows_on_each_day, dated)):
        trained = known.last_day if known else None
        last_day = period.reference_day(job.source, period.of(days), trained, job.as_of)
    if not known:
        fields = [
            levels.learn(spread, j, field, job.source) if field.kind == "category" else field
            for j, field in enumerate(fields)
        ]
    if any(field.kind != "number" for field in fields):
        parts = spread.map(levels.as_numbers, fields, last_day)
    return parts, Learned(fields=fields, value=job.data.value, last_day=last_day)


def gather(converted: list[Converted], reasons: list[Array], job: Load) -> Dataset:
    source, data, plan = job.source, job.data, job.plan
    for item, why in zip(converted, reasons, strict=True):
        if data.missing != "drop" and len(gappy := np.flatnonzero(why == Reason.EMPTY_CELLS)):
            raise filling.refusal(item.part, int(gappy[0]), data, plan)
    books = _books(reasons)
    if not books.customers:
        raise UserError(f"{source} has no customers left. Check data.missing and data.id.\n{books}")
    parts = [_kept(item.part, why) for item, why in zip(converted, reasons, strict=True)]
    parts, learned = _as_numbers([part for part in parts if part.rows], job)

    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        if data.id:
            _refuse_repeats(db, source, parts, data.id)
        fills = filling.fills(db, source, plan, job.known, job.work)
    notices = []
    if any(item.blanks.any() for item in converted) and any(fill is not None for fill in fills):
        mended = job.work.spread(parts).map(filling.filled, fills)
        parts = [part for part, _ in mended]
        notices = filling.notices(plan, np.sum([counts for _, counts in mended], axis=0).tolist())
    worth = sorted(map(plan.place_of, data.value))
    return Dataset(
        source=source,
        fields=learned.fields,
        money=[data.features[j] for j in worth if j < len(data.features)],
        describe=list(plan.describe.values()),
        value=[f"f{j}" for j in worth],
        parts=parts,
        learned=replace(learned, fills=fills[: len(data.features)]),
        books=books,
        notices=notices,
    )

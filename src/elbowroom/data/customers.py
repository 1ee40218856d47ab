"""A table with a row for each customer: its rows sifted, its gaps filled, its ids checked."""

import numpy as np
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data import database, filling
from elbowroom.data.books import Books, Entry, Reason
from elbowroom.data.convert import Converted
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.parts import Part
from elbowroom.errors import UserError, counted, quoted
from elbowroom.parallel.workspace import Workspace
from elbowroom.read import header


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


def _money(data: Data) -> list[str]:
    places = header.locate("data.features", data.features, dict.fromkeys(data.value, "data.value"))
    return [data.features[place] for place in sorted(places.values())]


def gather(
    source: str,
    converted: list[Converted],
    reasons: list[Array],
    data: Data,
    known: Learned | None,
    work: Workspace,
) -> Dataset:
    for item, why in zip(converted, reasons, strict=True):
        if data.missing != "drop" and len(gappy := np.flatnonzero(why == Reason.EMPTY_CELLS)):
            raise filling.refusal(item.part, int(gappy[0]), data, filling.fillable(data, known))
    books = _books(reasons)
    if not books.customers:
        raise UserError(f"{source} has no customers left. Check data.missing and data.id.\n{books}")
    parts = [_kept(item.part, why) for item, why in zip(converted, reasons, strict=True)]
    parts = [part for part in parts if part.rows]

    with database.connect(work.scratch, customers=[part.path for part in parts]) as db:
        if data.id:
            _refuse_repeats(db, source, parts, data.id)
        fills = known.fills if known else filling.fills(db, source, data, work)
    notices = []
    if any(item.blanks.any() for item in converted) and any(fill is not None for fill in fills):
        mended = work.spread(parts).map(filling.filled, fills)
        parts = [part for part, _ in mended]
        notices = filling.notices(data, np.sum([counts for _, counts in mended], axis=0).tolist())
    return Dataset(
        source, data.features, _money(data), data.describe, parts, Learned(fills), books, notices
    )

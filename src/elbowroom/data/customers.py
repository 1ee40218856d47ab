"""A table with a row for each customer: its rows sifted, its gaps filled, its ids checked."""

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data import database, filling, levels, period, repeats
from elbowroom.data.books import Books, Entry, Reason
from elbowroom.data.context import Load
from elbowroom.data.convert import Converted
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.parts import Part
from elbowroom.errors import UserError


def _books(reasons: list[Array]) -> Books:
    counts = np.sum([np.bincount(why, minlength=len(Reason)) for why in reasons], axis=0).tolist()
    left_out = {
        reason.words: Entry(counts[reason]) for reason in Reason if reason and counts[reason]
    }
    return Books(Entry(sum(counts)), left_out, Entry(counts[Reason.KEPT]), counts[Reason.KEPT])


def _kept(converted: list[Converted], reasons: list[Array]) -> list[Part]:
    parts = [
        item.part.rewritten(item.part.read().filter(why == Reason.KEPT)) if why.any() else item.part
        for item, why in zip(converted, reasons, strict=True)
    ]
    return [part for part in parts if part.rows]


def _each_once(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[list[Part], list[Array]]:
    """The rows that count, and the reasons, with a customer's identical rows counted once."""
    parts = _kept(converted, reasons)
    if not job.data.id:
        return parts, reasons
    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        read = [item.part for item in converted]
        again = repeats.identical_rows(db, job.source, read, job.data.id)
    if not len(again):
        return parts, reasons
    whole = np.concatenate(reasons)
    whole[again - 1] = Reason.REPEATED_ROW
    reasons = np.split(whole, np.cumsum([len(why) for why in reasons[:-1]]))
    return _kept(converted, reasons), reasons


def _as_numbers(parts: list[Part], job: Load) -> tuple[list[Part], Learned]:
    """Also what was learned of categories and dates."""
    fields, spread = job.plan.numbers[: len(job.data.features)], job.work.spread(parts)
    last_day, dated = None, [f"f{j}" for j, field in enumerate(fields) if field.kind == "date"]
    if dated and (days := spread.total(levels.rows_on_each_day, dated)):
        with database.connect(job.work.scratch) as db:
            span, trained = period.of(db, days), job.known.last_day if job.known else None
        last_day = period.reference_day(job.source, span, trained, job.as_of)
    spellings: set[str] = set()
    for j, field in enumerate(fields):
        if field.kind == "category" and not job.known:
            fields[j], accented = levels.learn(spread, j, field, job.source)
            spellings.update(accented)
    if any(field.kind != "number" for field in fields):
        parts = spread.map(levels.as_numbers, fields, last_day)
    value = job.data.value
    return parts, Learned(
        fields=fields, value=value, last_day=last_day, spellings=sorted(spellings)
    )


def gather(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[Dataset, list[Array]]:
    """The customers, and for each part why each row is left out."""
    source, data, plan = job.source, job.data, job.plan
    for item, why in zip(converted, reasons, strict=True):
        if data.missing != "drop" and len(gappy := np.flatnonzero(why == Reason.EMPTY_CELLS)):
            raise filling.refusal(item.part, int(gappy[0]), data, plan)
    if not (books := _books(reasons)).customers:
        raise UserError(f"{source} has no customers left. Check data.missing and data.id.\n{books}")
    parts, reasons = _each_once(converted, reasons, job)
    parts, learned = _as_numbers(parts, job)

    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        fills = filling.fills(db, source, plan, job.known, job.work)
    notices = []
    if any(item.blanks.any() for item in converted) and any(fill is not None for fill in fills):
        mended = job.work.spread(parts).map(filling.filled, fills)
        parts = [part for part, _ in mended]
        notices = filling.notices(plan, np.sum([counts for _, counts in mended], axis=0).tolist())
    worth = sorted(map(plan.place_of, data.value))
    dataset = Dataset(
        source=source,
        fields=learned.fields,
        money=[data.features[j] for j in worth if j < len(data.features)],
        describe=list(plan.describe.values()),
        value=[f"f{j}" for j in worth],
        parts=parts,
        learned=replace(learned, fills=fills[: len(data.features)]),
        books=_books(reasons),
        notices=notices,
    )
    return dataset, reasons

"""A table with a row for each customer: its ids checked, and its empty cells filled."""

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data import database, filling, levels, period
from elbowroom.data.convert import Converted
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.fields import Category
from elbowroom.data.parts import Part, feature_column, locate_row
from elbowroom.data.plan import Load
from elbowroom.data.reconciliation import Entry, Reason, Reconciliation
from elbowroom.errors import UserError, counted, quoted

KEY = database.id_key("id")
# Only the ids whose hash repeats are grouped, which spares a large table's memory.
SUSPECTS = f"""SELECT *, {KEY} AS who FROM customers WHERE hash({KEY}) IN (
    SELECT hash({KEY}) FROM customers GROUP BY 1 HAVING count(*) > 1)"""


def _refusal(
    source: str, parts: list[Part], column: str, clashes: list[tuple[str, list[int]]]
) -> UserError:
    indices = []
    name, positions = clashes[0]
    for part, at in (locate_row(parts, position) for position in positions):
        where = "" if part.file == source else f" of {part.file}"
        indices.append(f"row {part.column('row')[at]}{where}")
    return UserError(
        f"{source}, {' and '.join(indices)}, column {quoted(column)}: the id {quoted(name)} is "
        f"repeated with other figures ({counted(len(clashes), 'id')} in all). Keep one row for "
        "each customer or, if the rows are invoice lines, set data.lines."
    )


def identical_rows(db: database.Connection, source: str, parts: list[Part], column: str) -> Array:
    """Give the positions of rows that repeat a customer's earlier row.

    Any other repeat is an error. The view `customers` holds the rows that count, and `parts` all
    the rows that were read.
    """
    db.rows(f"CREATE TEMP TABLE suspects AS {SUSPECTS}")
    if not db.value("SELECT count(*) FROM suspects"):
        return np.empty(0, int)
    db.rows(
        """CREATE TEMP TABLE firsts AS SELECT * EXCLUDE (row, id, position), min(id) AS id,
               min(position) AS position FROM suspects GROUP BY ALL"""
    )
    clashes = db.rows(
        """SELECT min(id), min(position, 2) AS positions FROM firsts
           GROUP BY who HAVING count(*) > 1 ORDER BY positions"""
    )
    if clashes:
        raise _refusal(source, parts, column, clashes)
    again = db.rows("SELECT position FROM suspects ANTI JOIN firsts USING (position)")
    return np.array(again, int).ravel()


def _reconciliation(reasons: list[Array]) -> Reconciliation:
    counts = np.sum([np.bincount(why, minlength=len(Reason)) for why in reasons], axis=0).tolist()
    left_out = {
        reason.words: Entry(counts[reason]) for reason in Reason if reason and counts[reason]
    }
    return Reconciliation(
        Entry(sum(counts)), left_out, Entry(counts[Reason.KEPT]), counts[Reason.KEPT]
    )


def _kept(converted: list[Converted], reasons: list[Array]) -> list[Part]:
    parts = [
        item.part.rewritten(item.part.read().filter(why == Reason.KEPT)) if why.any() else item.part
        for item, why in zip(converted, reasons, strict=True)
    ]
    return [part for part in parts if part.rows]


def _each_once(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[list[Part], list[Array]]:
    """Give the rows that count, and the reasons, with a customer's identical rows counted once."""
    parts = _kept(converted, reasons)
    if not job.data.id:
        return parts, reasons
    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        read = [item.part for item in converted]
        again = identical_rows(db, job.source, read, job.data.id)
    if not len(again):
        return parts, reasons
    whole = np.concatenate(reasons)
    whole[again - 1] = Reason.REPEATED_ROW
    reasons = np.split(whole, np.cumsum([len(why) for why in reasons[:-1]]))
    return _kept(converted, reasons), reasons


def _as_numbers(parts: list[Part], job: Load) -> tuple[list[Part], Learned]:
    """Turn categories and dates into numbers, and also give what was learned of them."""
    fields, spread = job.plan.numbers[: len(job.data.features)], job.work.spread(parts)
    last_day, dated = (
        None,
        [feature_column(j) for j, field in enumerate(fields) if field.counts_days],
    )
    if dated and (days := spread.total(levels.rows_on_each_day, dated)):
        with database.connect(job.work.scratch) as db:
            span, trained = period.of(db, days), job.known.last_day if job.known else None
        last_day = period.reference_day(job.source, span, trained, job.request.as_of)
    spellings = set(job.known.spellings if job.known else [])
    for j, field in enumerate(fields):
        if isinstance(field, Category) and not job.known:
            fields[j], accented = levels.learn_levels(spread, j, field, job.source)
            spellings.update(accented)
    if not all(field.adds_up for field in fields):
        parts = spread.map(levels.as_numbers, fields, last_day)
    value = job.data.value
    return parts, Learned(
        fields=fields, value=value, last_day=last_day, spellings=sorted(spellings)
    )


def gather(
    converted: list[Converted], reasons: list[Array], job: Load
) -> tuple[Dataset, list[Array]]:
    """Give the customers, and for each part why each row is left out."""
    source, data, plan = job.source, job.data, job.plan
    for item, why in zip(converted, reasons, strict=True):
        if data.missing != "drop" and len(gappy := np.flatnonzero(why == Reason.EMPTY_CELLS)):
            raise filling.refusal(item.part, int(gappy[0]), data, plan)
    if not (reconciliation := _reconciliation(reasons)).customers:
        raise UserError(
            f"{source} has no customers left. Check data.missing and data.id.\n{reconciliation}"
        )
    parts, reasons = _each_once(converted, reasons, job)
    parts, learned = _as_numbers(parts, job)

    with database.connect(job.work.scratch, customers=[part.path for part in parts]) as db:
        fills = filling.fills(db, source, plan, job.known, job.work)
    counts = [0 for _ in fills]
    if any(item.blanks.any() for item in converted) and any(fill is not None for fill in fills):
        mended = job.work.spread(parts).map(filling.filled, fills, plan.zeroed)
        parts = [part for part, _ in mended]
        counts = np.sum([own for _, own in mended], axis=0).tolist()
    worth = sorted(map(plan.index_of, data.value))
    dataset = Dataset(
        source=source,
        fields=learned.fields,
        money=[data.features[j] for j in worth if j < len(data.features)],
        describe=list(plan.describe.values()),
        value=[feature_column(j) for j in worth],
        parts=parts,
        learned=replace(learned, fills=fills[: len(data.features)]),
        reconciliation=_reconciliation(reasons),
        notices=filling.notices(plan, counts),
        filled={j: count for j, count in enumerate(counts[: len(data.features)]) if count},
    )
    return dataset, reasons

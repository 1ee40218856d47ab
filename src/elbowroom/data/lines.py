"""Invoice lines, summed to one row for each customer."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa

from elbowroom.data.customers import Customers, Learned, Part, write_part
from elbowroom.errors import UserError, counted, quoted
from elbowroom.params import Data, Lines
from elbowroom.read import header
from elbowroom.read.dates import EPOCH
from elbowroom.read.source import PART_ROWS

RFM = ["recency", "frequency", "monetary"]
MOST_CATEGORIES = 20
LEAST_SHARE = 0.01  # of all spending, for a category to be a feature of its own
MILLIONTHS = 1e6  # amounts are added as integers, so that the order of the lines has no say
LARGEST_AMOUNT = 9e12


def _amount(lines: Lines) -> str:
    return "f0 * f1" if len(lines.amount) == 2 else "f0"


def _units(lines: Lines) -> str:
    return f"({_amount(lines)} * {MILLIONTHS}::DOUBLE)::BIGINT"


def _spending(db: Any, lines: Lines) -> dict[str, tuple[list[str], int]]:
    """For each category, however it is spelled: its spellings, and the money that moved."""
    found: dict[str, tuple[list[str], int]] = {}
    query = f"SELECT coalesce(category, ''), sum(abs({_units(lines)})) FROM customers GROUP BY 1"
    for spelling, moved in sorted(db.execute(query).fetchall()):
        spellings, before = found.get(header.key(spelling), ([], 0))
        found[header.key(spelling)] = [*spellings, spelling], before + moved
    return found


def _choose(spending: dict[str, tuple[list[str], int]], named: list[str]) -> Learned:
    """The large categories and the named ones are features; two or more others fold into one."""
    total = sum(moved for _, moved in spending.values())
    ranked = sorted(spending, key=lambda key: (-spending[key][1], key))
    ranked = [key for key in ranked if key not in ("", "other", *RFM)]
    large = [key for key in ranked[:MOST_CATEGORIES] if spending[key][1] >= LEAST_SHARE * total]
    wanted = {*(large or ranked[:MOST_CATEGORIES]), *map(header.key, named)}
    kept = [key for key in ranked if key in wanted or len(set(spending) - wanted) == 1]
    names = [spending[key][0][0] for key in kept]
    return Learned(categories=names, other="Other" if len(kept) < len(spending) else None)


def _category_sums(
    db: Any, data: Data, lines: Lines, known: Learned | None
) -> tuple[Learned, list[str]]:
    """The categories, also laid down in `slots`, which gives each spelling its feature."""
    spending = _spending(db, lines)
    learned = known or _choose(spending, data.features)
    slots = {header.key(name): slot for slot, name in enumerate(learned.categories or [])}
    pairs = [(text, slots.get(key, len(slots))) for key in spending for text in spending[key][0]]
    db.execute(
        "CREATE TABLE slots AS SELECT unnest(?::VARCHAR[]) AS spelling, unnest(?::INT[]) AS slot",
        [[text for text, _ in pairs], [slot for _, slot in pairs]],
    )
    rest = [spending[key][0][0] for key in spending if key not in slots]
    if not rest:
        return learned, []
    if learned.other:
        return learned, [
            f"{len(rest):,} small or unnamed categories are folded into {learned.other!r}."
        ]
    return learned, [
        f"The model has no feature for {', '.join(map(quoted, rest[:5]))}: not counted."
    ]


def _check(db: Any, source: str, lines: Lines) -> None:
    query = f"SELECT min(row) FROM customers WHERE abs({_amount(lines)}) > {LARGEST_AMOUNT}"
    if row := db.execute(query).fetchall()[0][0]:
        raise UserError(
            f"{source}, row {row}, column {quoted(lines.amount[0])}: the amount is beyond the "
            f"limit of {LARGEST_AMOUNT:g} for a line. Correct it."
        )


def reference_day(source: str, last_day: int, known: Learned | None, as_of: date | None) -> int:
    """The day from which recency counts."""
    if as_of is None:
        return max(last_day, known.last_day or last_day) if known else last_day
    if as_of.toordinal() - EPOCH < last_day:
        last = date.fromordinal(last_day + EPOCH)
        raise UserError(
            f"{source} has lines up to {last}, after --as-of {as_of}. Use a later date."
        )
    return as_of.toordinal() - EPOCH


def add_up(
    db: Any, read: Customers, data: Data, known: Learned | None, day: int | None, folder: Path
) -> Customers:
    """`read` holds the lines, which `db` shows as `customers`."""
    lines = data.lines
    assert lines
    _check(db, read.source, lines)
    money = f"::DOUBLE / {MILLIONTHS}"
    learned, given, join = Learned(), {}, ""
    notes: list[str] = []
    if lines.category:
        learned, notes = _category_sums(db, data, lines, known)
        join = "JOIN slots ON coalesce(category, '') = spelling"
        for slot, name in enumerate(filter(None, [*(learned.categories or []), learned.other])):
            given[name] = f"sum(CASE WHEN slot = {slot} THEN units ELSE 0 END){money}"
    if lines.date:
        visit = "coalesce(invoice, ' ' || day)" if lines.invoice else "day"
        given |= {"recency": f"{day} - max(day)", "frequency": f"count(DISTINCT {visit})"}
    if lines.date or not lines.category:
        given["monetary"] = f"sum(units){money}"

    features = data.features or list(given)
    asked = dict.fromkeys(features, "data.features (leave it empty for all that the lines give)")
    places = header.locate(f"{read.source}, summed by customer,", list(given), asked)
    sums = list(given.values())
    columns = [f"({sums[places[name]]})::DOUBLE AS f{j}" for j, name in enumerate(features)]
    columns += [
        f"CASE WHEN min(d{j}) < max(d{j}) THEN '(several)' ELSE min(d{j}) END AS d{j}"
        for j in range(len(data.describe))
    ]
    result = db.sql(
        f"""SELECT min(position) AS row, min(id) AS id, {", ".join(columns)}
            FROM (SELECT *, {_units(lines)} AS units FROM customers) {join}
            GROUP BY trim(id) ORDER BY 1"""
    ).to_arrow_reader(min(PART_ROWS, 2**22 // len(features)))
    parts = []
    for number, batch in enumerate(result):
        parts.append(
            Part(folder.absolute() / f"sums-{number:06}.parquet", "", len(batch), len(features))
        )
        write_part(parts[-1].path, pa.table(batch))
    summed = f"Summed {counted(read.rows, 'invoice line')} by {quoted(data.id)}."
    learned = replace(learned, medians=read.learned.medians, last_day=day)
    return replace(
        read, features=features, parts=parts, learned=learned, notes=[summed, *notes, *read.notes]
    )

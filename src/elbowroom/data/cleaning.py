"""Taking out rows that are no customers, and dealing with empty cells, with a count of each."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from elbowroom.data import database, gaps, totals
from elbowroom.data.convert import Converted
from elbowroom.data.customers import Customers, Learned, Part
from elbowroom.display import progress
from elbowroom.engine import cluster
from elbowroom.errors import UserError, counted, quoted
from elbowroom.params import Data
from elbowroom.read.source import Source

REASONS = {
    "totals": "of totals",
    "notes": "of notes under the table",
    "no_customer": "without a customer",
    "empty_cells": "with empty cells",
}


def _on(
    parts: list[Part], chosen: list[bool], function: Callable[..., Any], *arguments: Any
) -> dict[int, Any]:
    """The function's result for each chosen part, by the part's place."""
    places = [i for i, part in enumerate(parts) if chosen[i] and part.rows]
    results = cluster.spread([parts[i] for i in places]).map(function, *arguments) if places else []
    return dict(zip(places, results, strict=True))


def _medians(source: str, parts: list[Part], names: list[str], scratch: Path) -> list[float]:
    with database.connect(scratch, customers=[part.path for part in parts]) as db:
        found = [
            database.medians(db, f"f{j}")
            for j in progress(range(len(names)), "medians", len(names))
        ]
    if empty := [name for name, median in zip(names, found, strict=True) if not median]:
        raise UserError(
            f"{source}: column {quoted(empty[0])} is empty, so it has no median. Leave it out."
        )
    return [median[0] for median in found]


def clean(
    source: Source, converted: list[Converted], data: Data, known: Learned | None, scratch: Path
) -> Customers:
    parts, gappy = [item.part for item in converted], [item.gaps for item in converted]
    names = data.lines.amount if data.lines else data.features
    dropped = {"notes": source.notes_dropped}

    def shrink(reason: str, changed: dict[int, Part]) -> None:
        dropped[reason] = sum(parts[i].rows - part.rows for i, part in changed.items())
        parts[:] = [changed.get(i, part) for i, part in enumerate(parts)]

    found = totals.find([item.suspects for item in converted], by_sums=not data.lines)
    first_total = next(
        (f" (from row {parts[i].row(at[0])})" for i, at in enumerate(found) if at), ""
    )
    shrink("totals", {i: gaps.without(parts[i], places) for i, places in enumerate(found)})
    if data.lines:
        shrink("no_customer", _on(parts, gappy, gaps.with_customer))
    medians = None
    if data.missing == "median":
        medians = known.medians if known else _medians(source.name, parts, names, scratch)
    fill = [0.0] * len(names) if data.missing == "zero" else medians
    mended = _on(parts, gappy, gaps.mend, data, fill)
    shrink("empty_cells", {i: part for i, (part, _) in mended.items()})

    dropped = {reason: count for reason, count in dropped.items() if count}
    notes = [
        f"Dropped {counted(count, 'row')} {REASONS[reason]}{first_total * (reason == 'totals')}."
        for reason, count in dropped.items()
    ]
    if filled := sum(count for _, count in mended.values()):
        notes.append(
            f"Filled {counted(filled, 'empty cell')} with "
            f"{'0' if medians is None else 'the median'}."
        )
    if source.how:
        notes.append(f"Read with {source.how}.")
    parts = [part for part in parts if part.rows]
    if not parts:
        raise UserError(
            f"{source.name} has no customers left. {' '.join(notes)} Check data.missing and "
            "data.id."
        )
    return Customers(
        source.name, names, data.describe, parts, dropped, Learned(medians), filled, notes
    )

"""The steps from a user's file to the loaded table."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from elbowroom.data import database, lines
from elbowroom.data.cleaning import clean
from elbowroom.data.convert import Converted, Converter, asked
from elbowroom.data.customers import Customers, Learned
from elbowroom.display import progress
from elbowroom.engine import cluster, threads
from elbowroom.errors import UserError, counted, quoted
from elbowroom.params import Data
from elbowroom.proposal import roles
from elbowroom.read import open_source
from elbowroom.read.source import Piece, Source


def _convert_piece(piece: Piece, converter: Converter) -> list[Converted]:
    return converter.convert(piece)


def _convert(source: Source, converter: Converter) -> list[Converted]:
    pieces = source.pieces(sorted(set(converter.places.values())))
    if source.portable and cluster.address():
        results: Any = cluster.spread(list(pieces)).map(_convert_piece, converter)
    else:
        results = progress(threads.stream(converter.convert, pieces), "reading")
    return [converted for result in results for converted in result]


def _refuse_repeats(db: Any, customers: Customers, column: str) -> None:
    if not (repeat := database.first_repeat(db)):
        return
    places: list[tuple[str, int]] = []
    for part in customers.parts:
        same = pc.equal(pc.utf8_trim(part.ids(), " \u00a0\u3000"), repeat[0])
        places += [
            (part.file, row) for row in part.read(["row"])["row"].filter(same)[:2].to_pylist()
        ]
        if len(places) > 1:
            break
    shown = " and ".join(
        f"row {row}" + f" of {file}" * (file != customers.source) for file, row in places[:2]
    )
    raise UserError(
        f"{customers.source}, {shown}, column {quoted(column)}: the id {quoted(repeat[0])} is "
        f"repeated ({counted(repeat[1], 'id')} in all). Keep one row for each customer or, if the "
        "rows are invoice lines, set data.lines."
    )


def load(
    data: Data, folder: Path, scratch: Path, known: Learned | None = None, as_of: date | None = None
) -> Customers:
    """Read the file into parts in `folder`. `known` repeats a training run's decisions."""
    cluster.spread([])  # an unreachable cluster fails now, not after the reading
    source = open_source(data, list(asked(data)), scratch)
    folder.mkdir()
    converted = _convert(source, Converter(source, data, folder))
    if not converted:
        raise UserError(f"{source.name} has no rows under its header. Add a row for each customer.")
    customers = clean(source, converted, data, known, scratch)
    if data.id:
        with database.connect(scratch, customers=customers.files) as db:
            if data.lines:
                days = [item.last_day for item in converted if item.last_day is not None]
                day = lines.reference_day(source.name, max(days), known, as_of) if days else None
                customers = lines.add_up(db, customers, data, known, day, folder)
            else:
                _refuse_repeats(db, customers, data.id)
    if not data.lines and (warning := roles.lines_warning(source, data.id)):
        customers = replace(customers, notes=[*customers.notes, warning])
    for superseded in set(folder.absolute().iterdir()) - set(customers.files):
        superseded.unlink()
    return customers

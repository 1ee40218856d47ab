"""The steps from a user's file to the loaded table."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.data import customers, sifting, units
from elbowroom.data.context import Load
from elbowroom.data.convert import Converted, Converter
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.export import export
from elbowroom.data.fields import Kind
from elbowroom.data.lines import sums
from elbowroom.data.plan import asked, plan
from elbowroom.errors import UserError
from elbowroom.notices import note
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace
from elbowroom.read import open_source
from elbowroom.read.source import Piece, Source


def _convert_piece(piece: Piece, converter: Converter) -> list[Converted]:
    return converter.convert(piece)


def _convert(source: Source, converter: Converter, work: Workspace) -> list[Converted]:
    pieces = source.pieces(converter.wanted)
    results: Iterable[list[Converted]]
    if source.portable and work.cluster:
        results = work.spread(list(pieces)).map(_convert_piece, converter)
    else:
        results = work.progress(threads.stream(converter.convert, pieces), "reading")
    return [converted for result in results for converted in result]


def open_table(data: Data, work: Workspace) -> Source:
    return open_source(data, list(asked(data)), work.folder())


def load(
    source: Source,
    data: Data,
    folder: Path,
    work: Workspace,
    *,
    kinds: dict[str, Kind] | None = None,
    known: Learned | None = None,
    as_of: date | None = None,
    dropped: Path | None = None,
) -> Dataset:
    """Read the source into parts in `folder`, and list the rows left out in `dropped`.

    `kinds` overrules what the cells say. `known` repeats a training run's decisions.
    """
    name = source.name
    folder.mkdir(exist_ok=True)
    job = Load(name, data, plan(source, data, kinds or {}, known), known, as_of, folder, work)
    converter = Converter(source, data, job.plan, folder)
    converted = _convert(source, converter, work)
    if not converted:
        raise UserError(f"{name} has no rows under its header. Add a row for each customer.")
    reasons = sifting.reasons(converted, source.typed, bool(data.lines))
    currency = units.one_currency([seen for item in converted for seen in item.units], data)
    units.refuse_another(name, currency, known.currency if known else None)
    if data.lines:
        found, reasons = sums.gather(converted, reasons, job)
    else:
        found = customers.gather(converted, reasons, job)
    if dropped:
        export(dropped, sifting.listing([item.part for item in converted], reasons, name))
    for superseded in set(folder.absolute().iterdir()) - set(found.files):
        superseded.unlink()
    how = [note(f"Read with {source.how}.")] if source.how else []
    return replace(
        found,
        learned=replace(found.learned, currency=currency),
        books=replace(found.books, currency=currency),
        notices=found.notices + how,
        text_ids=converter.text_ids,
    )

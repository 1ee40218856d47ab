"""The steps from a user's file to the loaded table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data import customers, exclusions, units
from elbowroom.data.convert import Converted, Converter
from elbowroom.data.dataset import Dataset, Learned, Request
from elbowroom.data.export import export
from elbowroom.data.joining import joined, naming_side_tables
from elbowroom.data.lines import sums
from elbowroom.data.lines.snapshots import Snapshot, snapshots
from elbowroom.data.lines.window import Every
from elbowroom.data.plan import Load, asked, plan
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import UserError, counted, quoted
from elbowroom.notices import Notice, note, warning
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace
from elbowroom.read import open_source
from elbowroom.read.currency import code_of
from elbowroom.read.kinds import Notation
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import Piece, Source
from elbowroom.records import to_plain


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


def open_table(data: Data, work: Workspace, sparing: bool = False) -> Source:
    """Open the table with its side tables.

    If `sparing`, open only those that give a column that it lacks.
    """
    wanted = list(asked(data))
    main = open_source(data, wanted + [join.key for join in data.join], work.folder())
    return joined(main, data, iter(work.folder, None), wanted if sparing else None)


def _unmatched(converted: list[Converted], reasons: list[Array]) -> list[Notice]:
    counts = Counter[str]()
    considered = [np.isin(why, [Reason.KEPT, Reason.EMPTY_CELLS]) for why in reasons]
    for item, own in zip(converted, considered, strict=True):
        counts.update({path: int((rows & own).sum()) for path, rows in item.unmatched.items()})
    rows = sum(int(own.sum()) for own in considered)
    remedy = "Check that its key is spelled as in the main table, leading zeros included."
    return [
        warning(f"No row has a match in {path}.", remedy)
        if n == rows
        else note(f"Joined {path}: {counted(n, 'row')} without a match.")
        for path, n in counts.items()
    ]


def _refuse_absent_levels(
    source: str, outcome: dict[str, list[str]], converted: list[Converted]
) -> None:
    seen = set().union(*(item.outcome_levels for item in converted))
    for name, levels in outcome.items():
        if absent := [level for level in levels if (name, level) not in seen]:
            where = f"{source}: no row has {quoted(absent[0])} in column {quoted(name)}"
            raise UserError(f"{where}. Spell it in data.outcome as the file does.")


def _read(source: Source, job: Load) -> tuple[list[Converted], list[Array], str | None]:
    """Give the parts, why each of their rows is left out, and the currency."""
    data = job.data
    converted = _convert(source, Converter(source, job), job.work)
    if not converted:
        raise UserError(f"{source.name} has no rows under its header. Add a row for each customer.")
    if isinstance(data.outcome, dict) and not job.known:
        _refuse_absent_levels(source.name, data.outcome, converted)
    reasons = exclusions.reasons(converted, source.typed, data.lines)
    currency = units.one_currency([seen for item in converted for seen in item.units], data)
    units.refuse_another(source.name, currency, job.known.currency if job.known else None)
    return converted, reasons, currency


def _has_text_ids(source: Source, job: Load) -> bool:
    if not (source.typed and source.head and job.data.id):
        return False
    return bool(pa.types.is_string(source.head.column(job.plan.indices[job.data.id]).type))


def _notations(converted: list[Converted]) -> dict[str, Notation]:
    """A batch knows a column's decimal mark or its order only once some cell has called for it."""
    found: dict[str, dict[str, Any]] = {}
    for item in converted:
        for name, notation in item.notations.items():
            found[name] = found.get(name, {}) | to_plain(notation)
    return {name: Notation(**known) for name, known in found.items() if known}


def _titles(dataset: Dataset, source: Source, job: Load) -> dict[str, str]:
    """Give the titles by the fields' names. One for a column that is not in use does no harm."""
    given = {name_key(name): title for name, title in job.data.titles.items()}
    names = [field.name for field in [*dataset.fields, *dataset.describe]]
    if not (job.request.scoring or job.data.lines):
        edited = [name for name, title in job.data.titles.items() if title != name]
        known = list({name_key(name): name for name in [*source.columns, *names]}.values())
        locate(source.name, known, dict.fromkeys(edited, "data.titles"))
    return {name: given[name_key(name)] for name in names if name_key(name) in given}


def _outcome_column(data: Data) -> str | None:
    if not data.outcome:
        return None
    return sums.OUTCOMES[str(data.outcome)] if data.lines else "outcome"


def _job(source: Source, data: Data, request: Request, work: Workspace) -> Load:
    columns = plan(source, data, request.kinds, request.known)
    return Load(source.name, data, columns, request, work.folder(), work)


def load_snapshots(
    source: Source, data: Data, known: Learned, every: Every, work: Workspace
) -> Iterator[Snapshot]:
    job = _job(source, data, Request(known=known, scoring=True), work)
    with naming_side_tables(source):
        converted, reasons, _ = _read(source, job)
    return snapshots(sums.judged(converted, reasons), job, every)


def load(
    source: Source, data: Data, request: Request, work: Workspace, dropped: Path | None = None
) -> Dataset:
    """Read the source into parts in a new folder, and list the rows left out in `dropped`."""
    job = _job(source, data, request, work)
    with naming_side_tables(source):
        converted, reasons, currency = _read(source, job)
        if data.lines:
            found, reasons = sums.gather(converted, reasons, job)
        else:
            found, reasons = customers.gather(converted, reasons, job)
    if dropped:
        export(dropped, exclusions.listing([item.part for item in converted], reasons, job.source))
    for superseded in set(job.folder.absolute().iterdir()) - set(found.files):
        superseded.unlink()
    how = [note(f"Read with {source.how}.")] if source.how else []
    signed = {seen.column for item in converted for seen in item.units if code_of(seen.unit)}
    naming = {seen.column for item in converted for seen in item.units if seen.own_column}
    losses = found.reconciliation.losses(Reason.NO_CUSTOMER, Reason.EMPTY_CELLS)
    in_money = signed | set(found.money)
    return replace(
        found,
        fields=[replace(f, unit="money") if f.name in in_money else f for f in found.fields],
        learned=replace(
            found.learned,
            currency=currency,
            currency_column=min(naming, default=None),
            notations=_notations(converted),
            letters="".join(sorted(set().union(*(item.letters for item in converted)))),
        ),
        reconciliation=replace(found.reconciliation, currency=currency),
        notices=found.notices + _unmatched(converted, reasons) + losses + how,
        titles=_titles(found, source, job),
        outcome=_outcome_column(data),
        text_ids=_has_text_ids(source, job),
    )

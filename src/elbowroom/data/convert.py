"""From batches of cells to typed parts on disk."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data import totals
from elbowroom.data.customers import Part, write_part
from elbowroom.params import Data
from elbowroom.read import header
from elbowroom.read.cells import without_blanks
from elbowroom.read.dates import Dates
from elbowroom.read.numbers import Numbers
from elbowroom.read.source import Batch, Piece, Source


def asked(data: Data) -> dict[str, str]:
    """Each column that the file must have, with the parameter that names it."""
    lines = data.lines
    groups: dict[str, list[str | None]] = {
        "data.id": [data.id],
        "data.features": [] if lines else list(data.features),
    }
    if lines:
        groups["data.lines"] = [*lines.amount, lines.category, lines.date, lines.invoice]
    groups["data.describe"] = list(data.describe)
    return {name: parameter for parameter, names in groups.items() for name in names if name}


@dataclass(frozen=True)
class Converted:
    part: Part
    suspects: totals.Evidence
    gaps: bool  # some needed cell is empty
    last_day: int | None


class Converter:
    def __init__(self, source: Source, data: Data, folder: Path) -> None:
        self.data, self.folder = data, folder.absolute()
        self.places = header.locate(source.name, source.columns, asked(data))
        lines = data.lines
        self.numeric = [self.places[name] for name in (lines.amount if lines else data.features)]
        self.numbers = Numbers(source, self.numeric, data.decimal)
        date = lines and lines.date
        self.dates = Dates(source, self.places[date], data.day_first) if date else None

    def _text(self, batch: Batch, name: str) -> pa.Array:
        return without_blanks(batch.text(self.places[name]))

    def _tidy(self, batch: Batch, name: str) -> pa.Array:
        return pc.utf8_trim_whitespace(self._text(batch, name))

    def _labels(self, batch: Batch, ids: pa.Array | None) -> tuple[Array, Array]:
        """The rows labelled as totals, and those whose label stands in place of a number."""
        marked = np.zeros(len(batch.rows), bool) if ids is None else totals.labelled(ids)
        in_number = np.zeros(len(batch.rows), bool)
        if ids is None or ids.null_count:
            nameless = True if ids is None else ids.is_null().to_numpy(zero_copy_only=False)
            for name in [name for name in batch.cells.schema.names if name.isdigit()][:3]:
                column = batch.cells[name]
                if pa.types.is_string(column.type):
                    found = totals.labelled(column) & nameless
                    marked |= found
                    in_number |= found & (int(name) in self.numeric)
        return marked, in_number

    def _convert(self, batch: Batch) -> Converted:
        data, count = self.data, len(batch.rows)
        ids = self._text(batch, data.id) if data.id else None
        marked, in_number = self._labels(batch, ids)
        excused = marked
        if data.lines and ids is not None:  # lines without a customer are dropped anyway
            excused = marked | ids.is_null().to_numpy(zero_copy_only=False)
        values = np.array([self.numbers.read(batch, index, excused) for index in self.numeric])
        order = np.arange(batch.before + 1, batch.before + 1 + count)
        columns = {"row": batch.rows, "id": order if ids is None else ids}
        columns |= {f"f{j}": column for j, column in enumerate(values)}
        columns |= {f"d{j}": self._tidy(batch, name) for j, name in enumerate(data.describe)}
        gaps, last_day = np.isnan(values.sum()) or (ids is not None and ids.null_count), None
        if lines := data.lines:
            columns["position"] = order
            for role, name in ("category", lines.category), ("invoice", lines.invoice):
                columns |= {role: self._tidy(batch, name)} if name else {}
        if self.dates:
            days = columns["day"] = self.dates.read(batch, pa.array(excused))
            gaps, last_day = gaps or days.null_count, pc.max(days).as_py()
        part = Part(self.folder / f"{batch.before:012}.parquet", batch.file, count, len(values))
        write_part(part.path, pa.table(columns))
        return Converted(
            part, totals.gather(values.T, marked, ids, in_number), bool(gaps), last_day
        )

    def convert(self, piece: Piece) -> list[Converted]:
        return [self._convert(batch) for batch in piece() if len(batch.rows)]

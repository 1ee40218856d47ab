"""From batches of cells to typed parts on disk, with what each row says about itself."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE, Data, Lines
from elbowroom.data import layout, totals, units
from elbowroom.data.books import Reason
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import UserError, quoted
from elbowroom.read import header
from elbowroom.read.cells import as_ids, mask, matches, without_blanks
from elbowroom.read.days import DateColumn, Days
from elbowroom.read.figures import Figures
from elbowroom.read.numbers import Parsed
from elbowroom.read.source import Batch, Piece, Source, first, holds


def asked(data: Data) -> dict[str, str]:
    """Each column that the file must have, with the parameter that names it."""
    groups: dict[str, list[str | None]] = {"data.id": [data.id]}
    if lines := data.lines:
        named = [lines.category, lines.date, lines.invoice, lines.refunded, lines.discount]
        groups["data.lines"] = [*lines.amount, *named, *lines.skip, *lines.refunds]
    else:
        groups["data.features"] = list(data.features)
    groups["data.describe"] = list(data.describe)
    return {name: parameter for parameter, names in groups.items() for name in names if name}


def number_columns(data: Data) -> list[str]:
    """What a converted part holds as f0, f1 …"""
    if not data.lines:
        return data.features
    return [*data.lines.amount, *filter(None, [data.lines.refunded, data.lines.discount])]


@dataclass(frozen=True)
class Converted:
    part: Part
    reasons: Array  # for each row, as far as the row itself shows
    marked: Array  # the rows that look like totals or headings
    complaints: dict[int, UserError]  # about the unreadable rows, by their place
    blanks: Array  # whether each number column has an empty cell
    peaks: Array  # each number column's largest size
    units: list[units.Sighting]


class Converter:
    def __init__(self, source: Source, data: Data, fillable: list[bool], folder: Path) -> None:
        self.source, self.data, self.folder = source, data, folder.absolute()
        self.places = header.locate(source.name, source.columns, asked(data))
        self.numeric = [self.places[name] for name in number_columns(data)]
        self.fillable = np.array(fillable)
        self.figures = Figures(source, self.numeric, data.decimal)
        self.currencies = units.currency_columns(source, data)
        self.dates = None
        if data.lines and data.lines.date:
            place = self.places[data.lines.date]
            self.dates = DateColumn(source, place, data.day_first, data.date_format)

    @property
    def wanted(self) -> list[int]:
        return sorted({*self.places.values(), *self.currencies})

    @property
    def text_ids(self) -> bool:
        head, name = self.source.head, self.data.id
        if not (self.source.typed and head and name):
            return False
        return bool(pa.types.is_string(head.column(self.places[name]).type))

    def _names(self, batch: Batch, place: int) -> pa.Array:
        return pc.utf8_trim_whitespace(without_blanks(batch.text(place), names=True))

    def _ids(self, batch: Batch, name: str) -> pa.Array:
        text = batch.text(self.places[name])
        if (
            holds(text, b"E+")
            and (at := first(matches(text, r"^\d([.,]\d+)?E\+\d\d$"))) is not None
        ):
            problem = "is an id that a spreadsheet has rounded. Export it again, as text."
            raise batch.error(at, name, f"{quoted(text[at].as_py())} {problem}")
        return as_ids(text, repeating=bool(self.data.lines))

    def _having(self, batch: Batch, values: dict[str, list[str]]) -> pa.Array:
        """Whether each row has one of the values; null where all those cells are empty."""
        found, silent = np.zeros(len(batch.rows), bool), np.ones(len(batch.rows), bool)
        for name, wanted in values.items():
            cells = as_ids(self._names(batch, self.places[name]), repeating=False)
            spellings = pc.unique(cells).drop_null().to_pylist()
            keys = set(map(header.key, wanted))
            hits = [text for text in spellings if ANY_VALUE in keys or header.key(text) in keys]
            found |= mask(pc.is_in(cells, pa.array(hits, pa.string())))
            if name != self.data.id:
                silent &= mask(cells.is_null())
        return pa.array(found, mask=silent & ~found)

    def _line_columns(self, batch: Batch, lines: Lines) -> dict[str, pa.Array]:
        named = {"category": lines.category, "invoice": lines.invoice}
        columns = {role: self._names(batch, self.places[n]) for role, n in named.items() if n}
        if lines.skip:
            columns["skip"] = self._having(batch, lines.skip)
        if lines.refunds:
            columns["flagged"] = self._having(batch, lines.refunds).fill_null(False)
        return columns

    def _marked(self, batch: Batch, ids: pa.Array | None, lacking: Array) -> Array:
        """Rows with a label, or without a cell that every customer or line has."""
        width = len(self.source.columns)
        if ids is None:
            return lacking | layout.labels(batch, width)
        marked, nameless = lacking | totals.labelled(ids), mask(ids.is_null())
        if not self.data.lines:
            return marked | nameless
        return marked | (nameless & layout.labels(batch, width)) if ids.null_count else marked

    def _complaints(
        self, batch: Batch, parsed: list[Parsed], days: Days | None, excused: Array
    ) -> dict[int, UserError]:
        """Text in a first column may be a total's label. Any other bad cell is an error at once."""
        wrong = {place: each.wrong for place, each in zip(self.numeric, parsed, strict=True)}
        if self.dates and days:
            wrong[self.dates.index] = days.wrong
        found: dict[int, UserError] = {}
        for place, cells in wrong.items():
            rows = [] if cells is None else np.flatnonzero(mask(cells) & ~excused).tolist()
            may_be_labels = place < layout.LABEL_COLUMNS and not self.source.typed
            for at in rows:
                if self.dates and place == self.dates.index:
                    complaint = self.dates.complaint(batch, at)
                else:
                    complaint = self.figures.complaint(batch, place, at)
                if not may_be_labels or len(rows) > len(excused) / 2:
                    raise complaint
                found.setdefault(at, complaint)
        return found

    def _own_reasons(self, ids: pa.Array | None, empty: Array, figureless: Array) -> Array:
        """For a row of customers. Lines are judged together, by their invoice."""
        reasons = np.zeros(len(figureless), np.uint8)
        nameless = np.zeros(len(figureless), bool) if ids is None else mask(ids.is_null())
        if self.data.lines:
            if not self.data.lines.fill_down:
                reasons[nameless] = Reason.NO_CUSTOMER
            return reasons
        reasons[nameless | empty[~self.fillable].any(axis=0)] = Reason.EMPTY_CELLS
        if self.data.missing in ("median", "drop"):
            reasons[figureless] = Reason.NO_FIGURES
        return reasons

    def _units(self, batch: Batch, parsed: list[Parsed], counted: Array) -> list[units.Sighting]:
        names, seen = self.source.columns, []
        for place, each in zip(self.numeric, parsed, strict=True):
            seen += units.beside_numbers(batch, names[place], each, counted)
        for place in self.currencies:
            cells = self._names(batch, place)
            seen += units.sightings(batch, names[place], cells, counted, own_column=True)
        return seen

    def _convert(self, batch: Batch) -> Converted:
        data, count = self.data, len(batch.rows)
        ids = self._ids(batch, data.id) if data.id else None
        parsed = [self.figures.read(batch, place) for place in self.numeric]
        days = self.dates.read(batch) if self.dates else None
        values = np.array([each.values for each in parsed])
        empty = np.isnan(values)
        order = np.arange(batch.before + 1, batch.before + 1 + count)
        columns = {"row": batch.rows, "id": order if ids is None else ids}
        columns |= {f"f{j}": column for j, column in enumerate(values)}
        for j, name in enumerate(data.describe):
            columns[f"d{j}"] = self._names(batch, self.places[name])
        if data.lines:
            columns |= self._line_columns(batch, data.lines)

        figureless, lacking = empty.all(axis=0), np.zeros(count, bool)
        if days:
            columns["day"], lacking = days.days, mask(days.days.is_null())
            figureless &= lacking
        reasons, marked = self._own_reasons(ids, empty, figureless), np.zeros(count, bool)
        if not self.source.typed:
            headings = layout.headings(batch, len(self.source.columns), figureless)
            reasons[headings] = Reason.HEADING_OR_NOTE
            marked = self._marked(batch, ids, lacking | headings)
        excused = np.isin(reasons, [Reason.HEADING_OR_NOTE, Reason.NO_CUSTOMER])
        if "skip" in columns:
            excused |= mask(columns["skip"])
        complaints = self._complaints(batch, parsed, days, excused)
        reasons[list(complaints)], marked[list(complaints)] = Reason.UNREADABLE, True

        if data.lines:
            columns |= {"position": order, "reason": reasons}
        part = Part(self.folder / f"{batch.before:012}.parquet", batch.file, count, len(values))
        write_part(part.path, pa.table(columns))
        peaks = np.fmax.reduce(np.abs(values), axis=1, initial=0)
        seen = self._units(batch, parsed, ~excused)
        return Converted(part, reasons, marked, complaints, empty.any(axis=1), peaks, seen)

    def convert(self, piece: Piece) -> list[Converted]:
        return [self._convert(batch) for batch in piece() if len(batch.rows)]

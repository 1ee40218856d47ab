"""From batches of cells to typed parts on disk, with what each row says about itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Lines
from elbowroom.data import layout, overlap, totals, units
from elbowroom.data.marks import Marks
from elbowroom.data.parts import Part, describing_column, feature_column, level_column, write_part
from elbowroom.data.plan import Load, asked
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import UserError, quoted
from elbowroom.read.cells import (
    accented_letters,
    as_levels,
    mask,
    matches,
    trimmed,
    without_blanks,
    without_decimals,
)
from elbowroom.read.date_columns import DateColumn
from elbowroom.read.kinds import Notation
from elbowroom.read.number_columns import NumberColumns
from elbowroom.read.numbers import Parsed
from elbowroom.read.source import Batch, Piece, Source, first, holds

LARGEST_EXACT = 2.0**53


@dataclass(frozen=True)
class Converted:
    part: Part
    reasons: Array  # for each row, as far as the row itself shows
    marked: Array  # the rows that look like totals or headings
    complaints: dict[int, UserError]  # about the unreadable rows, by their place
    blanks: Array  # whether each number column has an empty cell
    peaks: Array  # each column's largest size; NaN unless it holds numbers
    units: list[units.Sighting]
    unmatched: dict[str, Array]  # the rows that each side table lacks
    notations: dict[str, Notation]
    letters: set[str]  # of the ids, that Unicode can write in two ways
    fingerprints: Array | None  # of the rows, where files may overlap
    outcome_levels: set[tuple[str, str]]  # those of data.outcome that occur, with their columns


def _first_rounded(ids: pa.Array) -> int | None:
    """Find the first id that has been through a float, which holds no more than 15 digits."""
    if pa.types.is_floating(ids.type):
        return first(pc.greater_equal(pc.abs(ids), LARGEST_EXACT))
    if pa.types.is_string(ids.type) and holds(ids, b"E+", b"e+", b".0"):
        return first(matches(ids, r"^\d([.,]\d+)?[Ee]\+\d\d$|^(9\d{15}|\d{17,})\.0$"))
    return None


@dataclass(frozen=True)
class _Cells:
    """The columns of one batch, as the kinds of feature ask for them."""

    converter: "Converter"
    batch: Batch

    def numbers(self, name: str) -> Parsed:
        return self.converter.number_columns.read(self.batch, self.converter.indices[name])

    def days(self, name: str) -> Parsed:
        found = self.converter.dates[name].read(self.batch)
        return Parsed(found.days.cast(pa.float64()).to_numpy(zero_copy_only=False), found.wrong)

    def levels(self, name: str) -> pa.Array:
        return as_levels(self.batch.text(self.converter.indices[name]))


class Converter:
    def __init__(self, source: Source, job: Load) -> None:
        self.source, self.data, self.plan = source, job.data, job.plan
        self.folder, self.indices = job.folder.absolute(), job.plan.indices
        data, trained = job.data, job.known.notations if job.known else {}
        fields = [*self.plan.numbers, *self.plan.describe.values()]
        read = [*fields, *filter(None, [self.plan.outcome])]
        numeric = [self.indices[field.name] for field in read if field.adds_up]
        marks = {self.indices[n]: own.decimal for n, own in trained.items() if n in self.indices}
        self.number_columns = NumberColumns(source, numeric, data.decimal, marks)
        self.currencies = units.currency_columns(source, data)
        dated = [field.name for field in fields if field.counts_days]
        if data.lines and data.lines.date:
            dated.append(data.lines.date)
        self.dates = {
            name: DateColumn(source, self.indices[name], data, trained.get(name, Notation()).order)
            for name in dated
        }
        self.about_the_export = set[int]()
        if source.may_overlap:
            date = self.indices[data.lines.date] if data.lines and data.lines.date else None
            found = overlap.about_the_export(source, date)
            self.about_the_export = found if data.lines else found - set(self.indices.values())
        self.zones = {name: column.zone for name, column in self.dates.items()}

    @property
    def wanted(self) -> list[int]:
        if self.source.may_overlap:
            return list(range(len(self.source.columns)))
        return sorted({*self.indices.values(), *self.currencies})

    def _notations(self) -> dict[str, Notation]:
        """Say how the file writes each column that scoring reads, as far as is known."""
        names = {self.source.columns[index]: index for index in self.currencies}
        names |= {
            name: self.indices[name]
            for name in asked(replace(self.data, describe=[], outcome=None))
        }
        found = {}
        for name, index in names.items():
            header, dated = self.source.headers[index], self.dates.get(name)
            found[name] = Notation(
                header=header if header and header != name else None,
                decimal=self.number_columns.settled_mark(index),
                order=dated.order if dated else None,
                zone=self.zones.get(name),
            )
        return found

    def _ids(self, batch: Batch, name: str) -> pa.Array:
        text = batch.text(self.indices[name])
        if (at := _first_rounded(batch.column(self.indices[name]))) is not None:
            problem = "is an id that a spreadsheet or pandas has rounded. Export it again, as text."
            raise batch.error(at, name, f"{quoted(text[at].as_py())} {problem}")
        # One row called NA is a customer, and many lines are nobody's.
        ids = without_blanks(without_decimals(text), names=not self.data.lines)
        return trimmed(ids) if self.data.lines else ids

    def _marked(self, batch: Batch, ids: pa.Array | None, lacking: Array) -> Array:
        """Mark the rows that have a label, or lack a cell that every customer or line has."""
        width = self.source.own_columns
        if ids is None:
            return lacking | layout.labels(batch, width)
        marked, nameless = lacking | totals.labelled(ids), mask(ids.is_null())
        if not self.data.lines:
            return marked | nameless
        return marked | (nameless & layout.labels(batch, width)) if ids.null_count else marked

    def _complaints(
        self, batch: Batch, wrong: dict[str, pa.Array | None], excused: Array
    ) -> dict[int, UserError]:
        """Text in a first column may be a total's label. Any other bad cell is an error at once."""
        found: dict[int, UserError] = {}
        for name, cells in wrong.items():
            rows = [] if cells is None else np.flatnonzero(mask(cells) & ~excused).tolist()
            may_be_labels = self.indices[name] < layout.LABEL_COLUMNS and not self.source.typed
            for at in rows:
                if name in self.dates:
                    complaint = self.dates[name].complaint(batch, at)
                else:
                    complaint = self.number_columns.complaint(batch, self.indices[name], at)
                if not may_be_labels or len(rows) > len(excused) / 2:
                    raise complaint
                found.setdefault(at, complaint)
        return found

    def _own_reasons(self, ids: pa.Array | None, empty: Array) -> Array:
        """Say why each row of a customer table is left out.

        Lines are judged later, by their invoice.
        """
        reasons = np.zeros(empty.shape[1], np.uint8)
        nameless = np.zeros(empty.shape[1], bool) if ids is None else mask(ids.is_null())
        if self.data.lines:
            if not self.data.lines.fill_down:
                reasons[nameless] = Reason.NO_CUSTOMER
            return reasons
        reasons[nameless | empty[np.logical_not(self.plan.fillable)].any(axis=0)] = (
            Reason.EMPTY_CELLS
        )
        if self.data.missing in ("median", "drop"):
            reasons[empty.all(axis=0)] = Reason.NO_FIGURES
        return reasons

    def _units(self, batch: Batch, parsed: list[Parsed], counted: Array) -> list[units.Sighting]:
        names, seen = self.source.columns, []
        for field, each in zip(self.plan.numbers, parsed, strict=True):
            seen += units.beside_numbers(batch, field.name, each, counted)
        for index in self.currencies:
            cells = as_levels(batch.text(index))
            seen += units.sightings(batch, names[index], cells, counted, own_column=True)
        return seen

    def _columns(self, batch: Batch, values: Array) -> dict[str, Any]:
        """Convert every column but the row's number and the id."""
        columns: dict[str, Any] = {feature_column(j): column for j, column in enumerate(values)}
        cells, marks = _Cells(self, batch), Marks(batch, self.data, self.plan)
        for j, field in enumerate(self.plan.numbers):
            if field.has_levels:
                columns[level_column(j)] = cells.levels(field.name)
        for j, field in self.plan.describe.items():
            columns[describing_column(j)] = field.read_to_describe(cells, len(batch.rows))
        if self.data.outcome_columns:
            columns["outcome"] = marks.outcome(self.number_columns)
        return columns | (marks.of_lines(self.data.lines) if self.data.lines else {})

    def _fingerprints(self, batch: Batch, columns: dict[str, Any], values: Array) -> Array:
        """Hash the rows. Figures and dates go by value, so that a file may be saved otherwise.

        A status has no say, since a later export may have changed it.
        """
        lines = self.data.lines or Lines()
        figures = [field.name for field in self.plan.numbers if not field.has_levels]
        roles = {"id": self.data.id, "day": lines.date, "invoice": lines.invoice}
        apart = {self.indices[name] for name in [*figures, *lines.skip, *roles.values()] if name}
        apart |= self.about_the_export
        return overlap.fingerprints(
            [*values, *(columns[role] for role, name in roles.items() if name)],
            [batch.text(self.indices[lines.date])] if lines.date else [],
            [trimmed(batch.text(j)) for j in range(self.source.own_columns) if j not in apart],
        )

    def _convert(self, batch: Batch) -> Converted:
        data, fields, count = self.data, self.plan.numbers, len(batch.rows)
        ids = self._ids(batch, data.id) if data.id else None
        parsed = [field.read(_Cells(self, batch)) for field in fields]
        wrong = {field.name: each.wrong for field, each in zip(fields, parsed, strict=True)}
        values = np.array([each.values for each in parsed]).reshape(len(fields), count)
        order = np.arange(batch.before + 1, batch.before + 1 + count)
        columns = {"row": batch.rows, "position": order, "id": order if ids is None else ids}
        columns |= self._columns(batch, values)

        empty = np.isnan(values)
        numeric = np.array([field.adds_up for field in fields], bool)
        figureless = (empty[numeric] if numeric.any() else empty).all(axis=0)
        undated = np.zeros(count, bool)
        if data.lines and data.lines.date:
            days = self.dates[data.lines.date].read(batch)
            columns["day"], wrong[data.lines.date] = days.days, days.wrong
            undated = mask(days.days.is_null())
            figureless &= undated
        reasons, marked = self._own_reasons(ids, empty), np.zeros(count, bool)
        if not self.source.typed:
            headings = layout.headings(batch, self.source.own_columns, figureless)
            reasons[headings] = Reason.HEADING_OR_NOTE
            marked = self._marked(batch, ids, undated | headings)
        excused = np.isin(reasons, [Reason.HEADING_OR_NOTE, Reason.NO_CUSTOMER])
        if "skip" in columns:
            excused |= mask(columns["skip"])
        complaints = self._complaints(batch, wrong, excused)
        reasons[list(complaints)], marked[list(complaints)] = Reason.UNREADABLE, True

        if data.lines:
            columns["reason"] = reasons
        path = self.folder / f"{batch.before:012}.parquet"
        write_part(path, pa.table(columns))
        part = Part(path, batch.file, count, len(data.features))
        peaks = np.where(numeric, np.fmax.reduce(np.abs(values), axis=1, initial=0), np.nan)
        seen, fingerprints = self._units(batch, parsed, ~excused), None
        if self.source.may_overlap:
            fingerprints = self._fingerprints(batch, columns, values)
        return Converted(
            part=part,
            reasons=reasons,
            marked=marked,
            complaints=complaints,
            blanks=empty.any(axis=1),
            peaks=peaks,
            units=seen,
            unmatched=batch.unmatched,
            notations=self._notations(),
            letters=set() if ids is None else accented_letters(ids),
            fingerprints=fingerprints,
            outcome_levels=Marks(batch, data, self.plan).outcome_levels(),
        )

    def convert(self, piece: Piece) -> list[Converted]:
        return [self._convert(batch) for batch in piece() if len(batch.rows)]

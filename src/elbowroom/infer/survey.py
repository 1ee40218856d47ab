"""The columns of a new file's first rows, without its headings and totals."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.data import layout
from elbowroom.data.exclusions import MOST_COLUMNS
from elbowroom.errors import UserError
from elbowroom.infer.column import MOST_GROUPS, Column
from elbowroom.infer.names import Name, is_named
from elbowroom.infer.outline import Outline
from elbowroom.read import dates, header
from elbowroom.read.cells import mask
from elbowroom.read.kinds import TASTED
from elbowroom.read.names import by_index
from elbowroom.read.numbers import is_number
from elbowroom.read.source import Batch, Source

SEEN_CELLS, SEEN_ROWS = 4_000_000, 250_000  # roles are judged on the start of the file
SPARSE = 0.7  # of the rows: a column that names groups fills fewer


def _first_batches(source: Source) -> list[Batch]:
    """Give the start of the file, and any later rows with a status or a type that it lacks."""
    indices, batches, rows = list(range(len(source.columns))), [], 0
    kinds: list[Name] = ["status", "vague status", "cancelled", "paid"]
    seen = {j: pa.array([], pa.string()) for j in indices if is_named(source.columns[j], *kinds)}
    for batch in source.batches(indices):
        if rows >= SEEN_ROWS or rows * len(indices) >= SEEN_CELLS:
            if not (short := [j for j in seen if len(seen[j]) <= MOST_GROUPS]):
                break
            new = ~np.all([mask(pc.is_in(batch.text(j), seen[j])) for j in short], axis=0)
            batch = replace(batch, cells=batch.cells.filter(new), rows=batch.rows[new])
        if len(batch.rows):
            batches.append(batch)
            seen = {j: pc.unique(pa.concat_arrays([seen[j], batch.text(j)])) for j in seen}
        rows += len(batch.rows)
    return batches


def _is_layout(batches: list[Batch], columns: list[Column]) -> Array:
    """Say which rows are headings, notes, totals or statistics."""
    numeric = [column.numbers for column in columns if column.numbers is not None]
    if not numeric:
        return np.zeros(columns[0].rows, bool)
    values, width = np.array(numeric[-MOST_COLUMNS:]).T, len(columns)
    ends = np.cumsum([len(batch.rows) for batch in batches])[:-1]
    figureless = np.split(np.isnan(values).all(axis=1), ends)
    headings = np.concatenate(
        [layout.headings(b, width, rows) for b, rows in zip(batches, figureless, strict=True)]
    )
    marked = headings | np.concatenate([layout.labels(batch, width) for batch in batches])
    if dated := [column for column in columns if column.dated]:
        marked |= max(dated, key=lambda column: column.filled).codes < 0
    found: Array = headings | layout.summaries(values, marked, need_marks=False).astype(bool)
    return found


def _are_periods(names: list[str]) -> bool:
    """Years, months or positions may head columns; other numbers are a customer's."""
    if not all(name.isdecimal() for name in names):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(names)}
    if all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])?", name) for name in names):
        return all(step > 0 for step in steps) or all(step < 0 for step in steps) or len(names) > 3
    return steps == {1} and int(names[0]) <= 1


def _heads_itself(column: Column, name: str) -> bool:
    """Whether the name reads like one more of the column's cells."""
    if column.dated:
        return bool(dates.readings(dates.without_times(pa.array([name]))[0].as_py()))
    shapes = [header.shape(cell) for cell in column.cells.drop_null()[:TASTED].to_pylist()]
    seen = {word for cell in column.levels[:TASTED] for word in cell.split()}
    particular = re.search(r"[9@]", header.shape(name)) or seen.intersection(name.split())
    return bool(particular) and 2 * shapes.count(header.shape(name)) > len(shapes)


def _refuse_headerless(source: Source, columns: list[Column]) -> None:
    """Names go in git, so a first row that may be a customer is never taken for them."""
    names = {column: re.sub(r"#\d+$", "", column.name) for column in columns}
    numeric = [names[column] for column in columns if column.numbers is not None]
    figures = [name for name in numeric if is_number(name)]
    blank = Column("", pa.array(numeric, pa.string())).cells.null_count + numeric.count("NA")
    repeated = len(numeric) > 1 and len(set(numeric)) == 1  # such as "unknown"
    words = 0 if repeated else len(numeric) - len(figures) - blank
    by_figures = len(figures) > words and not _are_periods(figures)
    texts = [column for column in columns if column.numbers is None and column.name]
    by_text = not words and any(_heads_itself(column, names[column]) for column in texts)
    if by_figures or by_text or (blank and blank == len(numeric)):
        raise UserError(
            f"{source.name} seems to have no header. Add a first row that names the columns."
        )


def _carried_down(columns: list[Column], left_out: Array) -> list[Column] | None:
    """Give the columns, with the first filled down, if it names each group of dated lines once."""
    first = columns[0]
    own = first.codes[~left_out]
    once = first.unique and first.codes[0] >= 0 and (own >= 0).mean() < SPARSE
    if not (once and any(column.dated for column in columns[1:])):
        return None
    text = pc.fill_null_forward(first.cells).filter(~left_out)
    rest = [Column(column.name, column.text.filter(~left_out)) for column in columns[1:]]
    return [Column(first.name or by_index(0), text), *rest]


@dataclass(frozen=True)
class Survey:
    outline: Outline
    filled_down: Outline | None  # another reading, in which the first column heads its lines
    stored_key: str | None  # the column that the file itself marks as naming its rows


def survey(source: Source) -> Survey:
    batches = _first_batches(source)
    if not batches:
        raise UserError(f"{source.name} has no rows under its header. Add a row for each customer.")
    columns = [
        Column(name, pa.concat_arrays([batch.text(index) for batch in batches]))
        for index, name in enumerate(source.columns)
    ]
    if source.typed:
        return Survey(Outline(source.name, columns), None, source.key)
    left_out = _is_layout(batches, columns)
    carried = _carried_down(columns, left_out)
    if left_out.any():
        columns = [Column(column.name, column.text.filter(~left_out)) for column in columns]
    _refuse_headerless(source, columns)
    filled_down = Outline(source.name, carried) if carried else None
    return Survey(Outline(source.name, columns), filled_down, source.key)

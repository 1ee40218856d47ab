"""Side tables, whose columns are added to the rows of the main one by a key."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.config import Data, Join
from elbowroom.data import totals
from elbowroom.errors import BadCell, EmptyCell, UserError, quoted
from elbowroom.read import open_source
from elbowroom.read.cells import as_levels, mask
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import Batch, Piece, Source


def _keys(batch: Batch, index: int) -> pa.Array:
    return as_levels(batch.text(index))


def _folded(keys: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_normalize(keys, "NFKC"))


@dataclass(frozen=True)
class _Side:
    path: str
    key_index: int  # among the columns before this table's
    keys: pa.Array
    columns: dict[int, Batch]  # by their place in the joined table; each is column "0"

    @cached_property
    def _loose_keys(self) -> pa.Array:
        """Give without letter case and Unicode form; null where those alone tell two keys apart."""
        folded = _folded(self.keys)
        counts = pc.value_counts(folded)
        repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
        return pc.if_else(pc.is_in(folded, repeated), None, folded)

    def _rows(self, keys: pa.Array) -> pa.Array:
        rows = pc.index_in(keys, self.keys, skip_nulls=True)
        if not rows.null_count:
            return rows
        lacking = _folded(pc.if_else(rows.is_null(), keys, None))
        return pc.coalesce(rows, pc.index_in(lacking, self._loose_keys, skip_nulls=True))

    def added(self, batch: Batch, wanted: list[int]) -> Batch:
        rows = self._rows(_keys(batch, self.key_index))
        cells = dict(zip(batch.cells.schema.names, batch.cells.columns, strict=True))
        for index, column in self.columns.items():
            if index in wanted:
                for name, values in zip(
                    column.cells.schema.names, column.cells.columns, strict=True
                ):
                    cells[f"{index}{name[1:]}"] = values.take(rows)
        unmatched = batch.unmatched | {self.path: mask(rows.is_null())}
        return replace(batch, cells=pa.record_batch(cells), unmatched=unmatched)


def _whole(side: Source) -> Batch:
    batches = list(side.batches(list(range(len(side.columns)))))
    if not batches:
        raise UserError(f"{side.name} has no rows under its header. Remove it from data.join.")
    tables = [pa.table(batch.cells) for batch in batches]
    [cells] = pa.concat_tables(tables, promote_options="permissive").combine_chunks().to_batches()
    return Batch(side.name, cells, np.concatenate([batch.rows for batch in batches]), 0)


def _distinct_keys(whole: Batch, index: int, name: str) -> pa.Array:
    """Rows without a key, or with a total's label for one, match nothing."""
    keys = _keys(whole, index)
    again = pc.index_in(keys, keys).to_numpy(zero_copy_only=False) != np.arange(len(keys))
    if len(rows := np.flatnonzero(again & mask(keys.is_valid()) & ~totals.labelled(keys))):
        key = keys[rows[0]]
        first = whole.rows[pc.index(keys, key).as_py()]
        problem = f"the key {quoted(key.as_py())} also stands in row {first}."
        raise whole.error(rows[0], name, f"{problem} Keep one row for each key.")
    return keys


def _single(whole: Batch, index: int) -> Batch:
    beside = {"0": whole.column(index), "0#": whole.typed(index), "0$": whole.currencies(index)}
    cells = {name: column for name, column in beside.items() if column is not None}
    return replace(whole, cells=pa.record_batch(cells))


def _qualified(join: Join, name: str) -> str:
    """Name a side table's column whose own name is taken."""
    return f"{Path(join.path).name.partition('.')[0]}.{name}"


class Joined(Source):
    """A table with its side tables. Rows are never added or lost, so no total changes."""

    def __init__(self, main: Source) -> None:
        self.main, self.columns, self.sides = main, list(main.columns), list[_Side]()
        self.headers, self.zones = list(main.headers), dict(main.zones)
        self.name, self.how, self.key = main.name, main.how, main.key
        self.typed, self.comma_separated = main.typed, main.comma_separated
        self.may_overlap = main.may_overlap

    @property
    def own_columns(self) -> int:
        return len(self.main.columns)

    def add(self, side: Source, join: Join) -> None:
        asked = {join.key: "the key in data.join"}
        ours, theirs = (locate(s.name, s.columns, asked)[join.key] for s in (self, side))
        whole, columns, taken = _whole(side), {}, set(map(name_key, self.columns))
        for index, name in enumerate(side.columns):
            if name and index != theirs:
                columns[len(self.columns)] = _single(whole, index)
                if index in side.zones:
                    self.zones[len(self.columns)] = side.zones[index]
                is_taken = name_key(name) in taken
                self.columns.append(_qualified(join, name) if is_taken else name)
                self.headers.append(self.columns[-1] if is_taken else side.headers[index])
        self.sides.append(_Side(side.name, ours, _distinct_keys(whole, theirs, join.key), columns))

    def _added(self, piece: Piece, wanted: list[int]) -> Iterator[Batch]:
        for batch in piece():
            for side in self.sides:
                batch = side.added(batch, wanted)
            yield batch

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        wanted = sorted({*wanted, *(side.key_index for side in self.sides)})
        own = [index for index in wanted if index < self.own_columns]
        return (partial(self._added, piece, wanted) for piece in self.main.pieces(own))


@contextmanager
def naming_side_tables(source: Source) -> Iterator[None]:
    """A bad cell is found in the joined row, but must be corrected in its own file."""
    try:
        yield
    except BadCell as error:
        for side in source.sides if isinstance(source, Joined) else []:
            if any(name_key(source.columns[p]) == name_key(error.column) for p in side.columns):
                key = quoted(source.columns[side.key_index])
                error.problem += (
                    f" The cell comes from {side.path}: look there for this row's {key}."
                )
        if source.may_overlap and not isinstance(error, EmptyCell):
            error.problem += (
                " All files of a folder must share a decimal mark and an order of dates."
            )
        raise


def joined(main: Source, data: Data, folders: Iterator[Path], needed: list[str] | None) -> Source:
    """Join the side tables.

    With `needed`, join only those that give one of those columns, or a later table's key.
    """
    source = Joined(main)
    for number, join in enumerate(data.join):
        wanted = [*(needed or []), *(later.key for later in data.join[number + 1 :])]
        lacking = set(map(name_key, wanted)) - set(map(name_key, source.columns))
        if needed is not None and not set(map(name_key, needed)) & lacking:
            break
        reading = Data(join.path, encoding=join.encoding, sheet=join.sheet)
        side = open_source(reading, [join.key], next(folders))
        offered = {name_key(n) for name in side.columns for n in (name, _qualified(join, name))}
        if needed is None or offered & lacking:
            source.add(side, join)
    return source if source.sides else main

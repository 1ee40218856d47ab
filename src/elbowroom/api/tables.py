"""Between a notebook's tables and the job's files."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from elbowroom import environment
from elbowroom.data.dataset import Dataset
from elbowroom.data.export import are_whole
from elbowroom.errors import UserError
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.names import distinct
from elbowroom.read.parquet import IN_MEMORY
from elbowroom.read.source import PART_ROWS


def plainly(value: Any) -> Any:
    """Turn a frame's columns or a NumPy number into what params.yaml would hold."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list):
        return [_heading(name) if isinstance(name, tuple) else name for name in value]
    return value


def _for_arrow(column: pd.Series) -> pd.Series:
    """Arrow refuses a column that mixes types. As text, it is read as a CSV file would be."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_complex_dtype(column):
        column = column.astype(object)
    is_object = pd.api.types.is_object_dtype(column) or isinstance(column.dtype, pd.IntervalDtype)
    if not is_object or pd.api.types.infer_dtype(column) in ("string", "bytes", "decimal"):
        return column
    return column.astype(object).map(str, na_action="ignore").astype("string")


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    headings = [_heading(name) for name in frame.columns]
    are_distinct = len(set(headings)) == len(headings)
    frame = frame.set_axis(headings if are_distinct else distinct(headings), axis=1)
    for place in range(frame.shape[1]):
        frame.isetitem(place, _for_arrow(frame.iloc[:, place]).array)
    if keeps_index := has_own_index(frame):
        levels = frame.index.to_frame(index=False).items()
        arrays = [_for_arrow(level) for _, level in levels]
        frame.index = pd.MultiIndex.from_arrays(arrays, names=frame.index.names)
    return pa.Table.from_pandas(frame, preserve_index=keeps_index)


def _from_polars(frame: Any) -> pa.Table:
    """Arrow lacks some of Polars' types, and would take an object for its address in memory."""
    import polars as pl

    texts = [
        pl.Series(name, [None if cell is None else str(cell) for cell in frame[name]], pl.String)
        for name, kind in frame.schema.items()
        if kind == pl.Object
    ]
    others = pl.col(pl.Categorical, pl.Enum, pl.Int128, pl.UInt128).cast(pl.String)
    return pa.table(frame.with_columns(*texts, others))


def has_own_index(frame: pd.DataFrame) -> bool:
    return bool(frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame))))


def _heading(name: Any) -> str:
    """Name a column of a pivot table, whose columns have several levels."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def kept(table: Any) -> pa.Table | Path:
    """Give the table as Arrow, or its file's path."""
    if isinstance(table, str | os.PathLike):
        return Path(table).expanduser()
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if isinstance(table, pd.DataFrame):
        return _from_pandas(table)
    if type(table).__module__.startswith("polars") and hasattr(table, "get_columns"):
        return _from_polars(table)
    if hasattr(table, "__arrow_c_stream__") or isinstance(table, pa.RecordBatch):
        return pa.table(table)
    raise UserError(
        f"Cannot segment a {type(table).__name__}. Pass a pandas, Polars or Arrow table with "
        "named columns, or a file's path. Collect or compute a lazy one first."
    )


def write(table: pa.Table, path: Path) -> Path:
    pq.write_table(table, path, row_group_size=PART_ROWS)
    return path


@contextmanager
def as_file(table: pa.Table | Path) -> Iterator[tuple[str, Workspace]]:
    """Give a path to read, and a folder to work in that leaves nothing behind."""
    with tempfile.TemporaryDirectory(prefix="elbowroom-") as name:
        work = environment.workspace(Path(name), local=True)
        path = table if isinstance(table, Path) else write(table, work.scratch / IN_MEMORY)
        yield str(path), work


def frame(batches: Iterable[pa.RecordBatch], dataset: Dataset) -> pd.DataFrame:
    table = pa.Table.from_batches(list(batches))
    key = table.column(0)
    if not dataset.text_ids and pa.types.is_string(key.type) and are_whole(key):
        table = table.set_column(0, table.column_names[0], key.cast(pa.int64()))
    result: pd.DataFrame = table.to_pandas()
    return result

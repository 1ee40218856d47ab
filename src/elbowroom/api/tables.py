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
from elbowroom.read.parquet.files import IN_MEMORY
from elbowroom.read.source import PART_ROWS


def plainly(value: Any) -> Any:
    """A frame's columns or a NumPy number, as params.yaml would hold them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list):
        return [_heading(name) if isinstance(name, tuple) else name for name in value]
    return value


def _from_pandas(frame: pd.DataFrame) -> pa.Table:
    frame = frame.set_axis(distinct([_heading(name) for name in frame.columns]), axis=1)
    for place, kind in enumerate(frame.dtypes):
        column = frame.iloc[:, place]
        # Arrow refuses a column that mixes numbers and text; a CSV file would not.
        if isinstance(kind, pd.SparseDtype):
            frame.isetitem(place, column.sparse.to_dense())
        elif isinstance(kind, pd.CategoricalDtype) and isinstance(
            kind.categories, pd.IntervalIndex
        ):
            frame.isetitem(place, column.cat.rename_categories(str).array)
        elif isinstance(kind, pd.IntervalDtype) or pd.api.types.infer_dtype(column).startswith(
            "mixed"
        ):
            frame.isetitem(place, column.astype("str").array)
    return pa.Table.from_pandas(frame, preserve_index=has_own_index(frame))


def has_own_index(frame: pd.DataFrame) -> bool:
    return bool(frame.index.name or not frame.index.equals(pd.RangeIndex(len(frame))))


def _heading(name: Any) -> str:
    """Of a pivot, whose columns have several levels."""
    return " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)


def kept(table: Any) -> pa.Table | Path:
    """The table as Arrow, or its file's path."""
    if isinstance(table, str | os.PathLike):
        return Path(table).expanduser()
    if isinstance(table, pd.Series):
        table = table.to_frame()
    if isinstance(table, pd.DataFrame):
        return _from_pandas(table)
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
    """A path to read, and a folder to work in that leaves nothing behind."""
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

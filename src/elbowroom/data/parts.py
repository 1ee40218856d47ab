"""Runs of rows in Parquet files, small enough to work on one at a time."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.errors import BadCell, UserError, quoted
from elbowroom.records import Record

DICTIONARY_BYTES = 2**14  # beyond this a column of text is not one of a few values


def feature_column(j: int) -> str:
    return f"f{j}"


def describing_column(j: int) -> str:
    return f"d{j}"


def blank_column(j: int) -> str:
    """Name the column that says for whom a feature holds only a stand-in, such as the median."""
    return f"b{j}"


def level_column(j: int) -> str:
    """Name the column in which a category's text stands until its levels are known."""
    return f"t{j}"


def write_part(path: Path, table: pa.Table) -> None:
    """Write a part uncompressed: a compressor's bytes, and so dvc.lock, may differ by CPU."""
    counters = [field.name for field in table.schema if field.type == pa.int64()]
    texts = [field.name for field in table.schema if field.type == pa.string()]
    pq.write_table(
        table,
        path,
        compression="none",
        use_dictionary=texts,
        dictionary_pagesize_limit=DICTIONARY_BYTES,
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        write_statistics=False,
        store_schema=False,
    )


def read_part(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path, memory_map=True) as file:
        return file.read(columns, use_threads=False)


class Part(Record, frozen=True):
    """Some rows, with `row` in the file, `id`, features f0, f1 … and describing d0, d1 …"""

    path: Path
    file: str  # where its rows came from; empty for summed lines
    rows: int
    width: int
    blanks: list[int] = []  # the features that have a blank column

    def read(self, columns: list[str] | None = None) -> pa.Table:
        return read_part(self.path, columns)

    def column(self, name: str) -> Array:
        values: Array = self.read([name])[name].to_numpy()
        return values

    def values(self) -> Array:
        """Give the features, column by column in memory."""
        table = self.read([feature_column(j) for j in range(self.width)])
        return np.array([column.to_numpy() for column in table.columns]).T

    def known(self) -> Array:
        """Give the features as the file has them, with NaN for each stand-in."""
        return stacked([self], list(map(feature_column, range(self.width))), known=True).T

    def worth(self, columns: list[str]) -> pa.Array:
        """Give each customer's value, or nulls if no columns give one."""
        if not columns:
            return pa.nulls(self.rows, pa.float64())
        known = np.nan_to_num(stacked([self], columns, known=True))
        return pa.array(sum(known, np.zeros(self.rows)).round(6))

    def ids(self) -> pa.Array:
        return self.read(["id"])["id"].combine_chunks().cast(pa.string())

    def rewritten(self, table: pa.Table) -> "Part":
        # A new file, so that a task which Dask runs twice finds its input unchanged.
        path = self.path.with_stem(self.path.stem + "+")
        write_part(path, table)
        return replace(self, path=path, rows=len(table))

    def error(self, at: int, column: str, problem: str) -> UserError:
        if self.file:
            return BadCell(self.file, int(self.column("row")[at]), column, problem)
        customer = quoted(self.ids()[at].as_py())
        return UserError(f"The lines of customer {customer}, feature {quoted(column)}: {problem}")


def locate_row(parts: list[Part], position: int) -> tuple[Part, int]:
    """Find the part that holds the row at a position, which counts from 1, and its index there."""
    at = position - 1
    for part in parts:
        if at < part.rows:
            break
        at -= part.rows
    return part, at


def with_column(table: pa.Table, name: str, values: Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, [values])


def stacked(parts: list[Part], names: list[str], known: bool = False) -> Array:
    """Give columns of numbers across all parts, each as a row. If `known`, stand-ins are NaN."""
    values, start = np.empty((len(names), sum(part.rows for part in parts))), 0
    for part in parts:
        for j, column in enumerate(part.read(names).columns):
            values[j, start : start + part.rows] = column.to_numpy()
        for j in part.blanks if known else []:
            if feature_column(j) in names:
                own = values[names.index(feature_column(j)), start : start + part.rows]
                own[part.column(blank_column(j))] = np.nan
        start += part.rows
    return values

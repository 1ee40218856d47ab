"""The loaded table: Parquet parts small enough to work on one at a time."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from elbowroom.arrays import Array
from elbowroom.engine.cluster import spread
from elbowroom.engine.spread import Spread
from elbowroom.errors import UserError, cell_error, quoted
from elbowroom.outputs import read_json, write_json


def write_part(path: Path, table: pa.Table) -> None:
    """Uncompressed, because a compressor's bytes may differ by CPU and dvc.lock hashes them."""
    counters = [field.name for field in table.schema if field.type == pa.int64()]
    pq.write_table(
        table,
        path,
        compression="none",
        use_dictionary=[name for name in table.column_names if name[0] in "dc"],
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
        write_statistics=False,
        store_schema=False,
    )


def read_part(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path, memory_map=True) as file:
        return file.read(columns, use_threads=False)


@dataclass(frozen=True)
class Part:
    """Columns: `row` in the file, `id`, features f0, f1 …, and describing columns d0, d1 …"""

    path: Path
    file: str  # where its rows came from; empty for summed lines
    rows: int
    width: int

    def read(self, columns: list[str] | None = None) -> pa.Table:
        return read_part(self.path, columns)

    def values(self) -> Array:
        """The features, column by column in memory."""
        table = self.read([f"f{j}" for j in range(self.width)])
        return np.array([column.to_numpy() for column in table.columns]).T

    def ids(self) -> pa.Array:
        return self.read(["id"])["id"].combine_chunks().cast(pa.string())

    def row(self, at: int) -> int:
        return int(self.read(["row"])["row"][at].as_py())

    def error(self, at: int, column: str, problem: str) -> UserError:
        if self.file:
            return cell_error(self.file, self.row(at), column, problem)
        customer = quoted(self.ids()[at].as_py())
        return UserError(f"The lines of customer {customer}, feature {quoted(column)}: {problem}")


@dataclass(frozen=True)
class Learned:
    """What reading the training file decided, and scoring must repeat."""

    medians: list[float] | None = None
    categories: list[str] | None = None
    other: str | None = None  # the feature that the remaining categories fold into
    last_day: int | None = None


@dataclass(frozen=True)
class Customers:
    source: str
    features: list[str]
    describe: list[str]
    parts: list[Part]
    dropped: dict[str, int]  # rows by reason
    learned: Learned
    filled: int  # empty cells
    notes: list[str]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def files(self) -> list[Path]:
        return [part.path for part in self.parts]

    def spread(self) -> Spread[Part]:
        return spread(self.parts)

    def save(self, folder: Path) -> None:
        parts = [[part.path.name, part.file, part.rows] for part in self.parts]
        write_json(folder / "table.json", asdict(self) | {"parts": parts})

    @staticmethod
    def open(folder: Path) -> "Customers":
        stored = read_json(folder / "table.json")
        width, folder = len(stored["features"]), folder.absolute()
        parts = [Part(folder / name, file, rows, width) for name, file, rows in stored["parts"]]
        return Customers(**stored | {"parts": parts, "learned": Learned(**stored["learned"])})

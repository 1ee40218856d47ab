"""One reader for each kind of file, all giving batches of cells."""

from pathlib import Path
from typing import TYPE_CHECKING

from elbowroom.config import Data
from elbowroom.errors import UserError
from elbowroom.storage import digest

if TYPE_CHECKING:
    from elbowroom.read.source import Source

TEXT = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def parquet_files(path: Path) -> list[Path]:
    """List a folder's Parquet files without hidden ones and markers, or the file itself."""
    if not path.is_dir():
        return [path]
    found = [file for file in path.rglob("*") if file.suffix.lower() in PARQUET and file.is_file()]
    shown = [
        file for file in found if all(part[0] not in "._" for part in file.relative_to(path).parts)
    ]
    return sorted(shown, key=Path.as_posix)


def input_digest(path: Path) -> str:
    return digest(parquet_files(path))


def open_source(data: Data, wanted: list[str], scratch: Path) -> "Source":
    """Open a file of any kind.

    `wanted` names columns that help to find the sheet and the header.
    """
    path = Path(data.path)
    ending = path.suffix.lower()
    if not path.exists():
        raise UserError(f"{path}: no such file. Check the path, or fetch it with `dvc pull`.")
    if path.is_dir() or ending in PARQUET:
        from elbowroom.read.parquet import Parquet

        return Parquet(path, parquet_files(path), wanted)
    if ending in WORKBOOK:
        from elbowroom.read.excel.workbook import Workbook

        return Workbook(path, data.sheet, wanted).in_columns()
    if path.name.lower().endswith(TEXT):
        from elbowroom.read.delimited import Text

        return Text(path, data.encoding, wanted, scratch).in_columns()
    raise UserError(f"{path}: cannot read this kind of file. Save it as .csv, .xlsx or .parquet.")

"""One reader for each kind of file, all giving batches of cells."""

from pathlib import Path
from typing import TYPE_CHECKING

from elbowroom.config import Data
from elbowroom.errors import UserError
from elbowroom.storage import digest

if TYPE_CHECKING:
    from elbowroom.read.sheet import Sheet
    from elbowroom.read.source import Source

TEXT = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
ZIP = (".zip",)
SQLITE = (".db", ".sqlite", ".sqlite3")


def _ends(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().endswith(endings)


def _is_export(within: Path) -> bool:
    """Say whether a file of a folder is a table, and not hidden, a lock or a Mac's leftover."""
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in within.parts)
    return _ends(within, TEXT + WORKBOOK + JSON) and not is_hidden


def _files(path: Path) -> list[Path]:
    """List a folder's Parquet files, or else its other tables and archives; or the file itself."""
    if not path.is_dir():
        return [path]
    found = sorted((f.relative_to(path) for f in path.rglob("*") if f.is_file()), key=Path.as_posix)
    parquet = [f for f in found if _ends(f, PARQUET) and all(p[0] not in "._" for p in f.parts)]
    others = [f for f in found if _is_export(f.with_suffix(".csv") if _ends(f, ZIP) else f)]
    return [path / file for file in parquet or others]


def input_digest(path: Path) -> str:
    return digest(_files(path))


def _open_sheet(path: Path, data: Data, wanted: list[str], scratch: Path) -> "Sheet":
    if _ends(path, WORKBOOK):
        from elbowroom.read.excel.workbook import Workbook

        return Workbook(path, data.sheet, wanted).in_columns()
    if _ends(path, TEXT):
        from elbowroom.read.delimited import Text

        return Text(path, data.encoding, wanted, scratch).in_columns()
    if _ends(path, JSON):
        from elbowroom.read.json_records import JsonRecords

        return JsonRecords(path)
    if _ends(path, SQLITE):
        raise UserError(
            f"{path} is a database. Read a table of it with "
            f'`elbowroom init --db "sqlite:///{path}" --sql "SELECT * FROM orders"`.'
        )
    raise UserError(f"{path}: cannot read this kind of file. Save it as .csv, .xlsx or .parquet.")


def _open_folder(path: Path, data: Data, wanted: list[str], scratch: Path) -> "Source":
    from tempfile import mkdtemp

    from elbowroom.read.folder import Folder, Member, unpacked

    def room() -> Path:
        return Path(mkdtemp(dir=scratch))

    members = []
    for file in _files(path):
        is_archive = _ends(file, ZIP)
        members += (
            unpacked(file, _is_export, room()) if is_archive else [Member(file, file.as_posix())]
        )
    members = [member for member in members if member.path.stat().st_size]  # a month without sales
    if not members:
        raise UserError(
            f"{path} holds no CSV, Excel or JSON file. Name a file, or a folder of them."
        )
    sheets = [m.opened(lambda file: _open_sheet(file, data, wanted, room())) for m in members]
    return Folder(path, sheets, wanted)


def open_source(data: Data, wanted: list[str], scratch: Path) -> "Source":
    """Open a file of any kind, or a folder or archive of them.

    `wanted` names columns that help to find the sheet and the header.
    """
    path = Path(data.path)
    if not path.exists():
        raise UserError(f"{path}: no such file. Check the path, or fetch it with `dvc pull`.")
    files = _files(path)
    if files and _ends(files[0], PARQUET):
        from elbowroom.read.parquet import Parquet

        return Parquet(path, files, wanted)
    if path.is_dir() or _ends(path, ZIP):
        return _open_folder(path, data, wanted, scratch)
    return _open_sheet(path, data, wanted, scratch)

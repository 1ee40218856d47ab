"""What the folders around Parquet files say about them."""

from pathlib import Path
from urllib.parse import unquote

from elbowroom.errors import UserError

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Tables that keep replaced files beside the current ones, by what their top folder holds.
VERSIONED = {
    "_delta_log": "a Delta table",
    "metadata/[v0-9]*.metadata.json": "an Iceberg table",
    ".hoodie": "a Hudi table",
}


def refuse_versioned(path: Path, files: list[Path]) -> None:
    """The table's top may lie above `path`, if that is one partition, or below it."""
    folders = {folder for file in files for folder in file.resolve().parents}
    for folder in sorted(folders):
        for sign, kind in VERSIONED.items():
            if any(folder.glob(sign)):
                raise UserError(
                    f"{path} holds files of {kind}, among which replaced and deleted rows would "
                    "count too. Export the table's current rows to Parquet or CSV in another "
                    "folder, and name that."
                )


def partitions(file: Path) -> dict[str, str | None]:
    """The columns in a file's folder names, such as year=2026."""
    found = {}
    for folder in file.parent.parts:
        name, equals, value = folder.partition("=")
        if name and equals:
            found[unquote(name)] = None if value == HIVE_NULL else unquote(value)
    return found

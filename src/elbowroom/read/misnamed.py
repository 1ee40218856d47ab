"""Explaining a file that could not be read because its ending is wrong."""

import re
from pathlib import Path

from elbowroom.errors import UserError

# By a file's first bytes: the endings that suit it, what it is, and the remedy.
KINDS = [
    (
        rb"PK\x03\x04",
        ".xlsx .xlsm .xlsb .ods .xls",
        "a workbook or a zip archive",
        "Give a workbook the ending .xlsx; unpack an archive.",
    ),
    (rb"\xd0\xcf\x11\xe0", ".xls .xlsx .xlsm .xlsb .ods", "a workbook", "Give it the ending .xls."),
    (rb"PAR1", ".parquet .pq", "a Parquet file", "Give it the ending .parquet."),
    (rb"\x1f\x8b", ".gz", "packed with gzip", "Unpack it, or give a CSV file the ending .csv.gz."),
    (
        rb"(?i)(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(<[!?a-z][^>]*>\s*<|MIME-Version)",
        "",
        "an HTML or XML page",
        "Open it in a spreadsheet program and save it as .xlsx.",
    ),
    (
        rb"[^\x01-\x08\x0e-\x19]+\Z",
        ".csv .tsv .txt",
        "plain text",
        "Give it the ending .csv.",
    ),
]


def explained(path: Path, expected: str, otherwise: str) -> UserError:
    """The error for an unreadable file: what it is if not `expected`, or else `otherwise`."""
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")  # so that UTF-16 looks like other text
    for pattern, endings, kind, remedy in KINDS:
        if re.match(pattern, start):
            if path.suffix.lower() in endings.split():
                break
            return UserError(f"{path} is not {expected} but {kind}. {remedy}")
    return UserError(otherwise)

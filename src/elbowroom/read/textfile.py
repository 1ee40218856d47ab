"""A text file as UTF-8, whatever it was packed or encoded with."""

import gzip
import json
import re
import shutil
import zlib
from pathlib import Path

import pyarrow as pa

from elbowroom.errors import UserError
from elbowroom.read.source import explained

BLOCK = 2**22
SAMPLE_LINES = 2000
# A browser's name for an encoding stands for a superset, mostly the one that Windows writes.
SUPERSETS = {
    "big5": "cp950",
    "euc-jp": "euc_jis_2004",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "shift_jis": "cp932",
}

HEAD = 2**20  # characters in which the header is sought
EDGE = 4096  # bytes that are looked at for signs at the start and the end
END_MARK = "\x1a"  # Ctrl-Z, with which DOS and old accounting programs end a file


def recognise(path: Path) -> str:
    """Give the encoding, judged on the first lines that are not ASCII, however late they come."""
    with path.open("rb") as file:
        if (unicode := json.detect_encoding(file.peek(4)[:4])) != "utf-8":
            return unicode  # told by a byte-order mark or by zero bytes
        while (block := file.read(BLOCK) + file.readline(BLOCK)).isascii():
            if not block:
                return "utf-8"
    from chardetng_py import detect

    telling = [line for line in block.splitlines(keepends=True) if not line.isascii()]
    sample = b"".join(telling[:SAMPLE_LINES])
    # A £ beside an amount would pass for the Polish letter that shares its byte; a € cannot.
    sample = re.sub(rb"(?<![\x80-\xff])\xa3(?![A-Za-z\x80-\xff])", b"\x80", sample)
    name = str(detect(sample, allow_utf8=True)).lower()
    return SUPERSETS.get(name, name)


def _unpacked(path: Path, copy: Path) -> Path:
    try:
        with gzip.open(path) as packed, copy.open("wb") as file:
            shutil.copyfileobj(packed, file)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        damaged = f"{path} is cut short, damaged or no gzip file. Export or download it again."
        raise explained(path, "a gzip file", damaged) from None
    return copy


class TextFile:
    def __init__(self, path: Path, encoding: str | None, scratch: Path) -> None:
        self.original = self.path = path
        self.scratch = scratch
        if path.suffix.lower() == ".gz":
            self.path = _unpacked(path, scratch / "unpacked.csv")
        self.encoding = encoding or recognise(self.path)
        self.recoded = self.encoding not in ("utf-8", "utf-8-sig")
        if self.recoded:
            self.path = self._recode(scratch / "utf-8.csv")

    def _recode(self, copy: Path) -> Path:
        try:
            with (
                self.path.open(encoding=self.encoding, newline="") as original,
                copy.open("w", encoding="utf-8", newline="") as file,
            ):
                shutil.copyfileobj(original, file)
        except UnicodeError:
            raise self.not_text() from None
        return copy

    def separate_by_tabs(self) -> None:
        """Put tabs between columns that are lined up with spaces."""
        copy = self.scratch / "tabs.csv"
        try:
            with (
                self.path.open(encoding="utf-8-sig") as lines,
                copy.open("w", encoding="utf-8") as file,
            ):
                file.writelines("\t".join(line.split()) + "\n" for line in lines)
        except UnicodeError:
            raise self.not_text() from None
        self.path = copy

    def not_text(self) -> UserError:
        return explained(
            self.original,
            "CSV text",
            f"{self.original} is not {self.encoding} text throughout. Set data.encoding "
            "(such as cp1252, cp932 or utf-16-le), or save the file as CSV UTF-8.",
        )

    def head(self) -> str:
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                head = file.read(HEAD)
        except UnicodeError:
            raise self.not_text() from None
        if "\0" in head[:EDGE]:
            raise self.not_text()
        return head.rstrip(END_MARK)

    def stream(self) -> pa.NativeFile:
        """Give the bytes up to the end mark, if there is one."""
        file = pa.OSFile(str(self.path))
        start = max(file.size() - EDGE, 0)
        tail = file.read_at(file.size() - start, start)
        mark = re.search(rf"{END_MARK}[{END_MARK}\s]*\Z".encode(), tail)
        return file.get_stream(0, start + mark.start() if mark else file.size())

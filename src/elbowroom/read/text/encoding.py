"""Recognising a text file's encoding."""

import json
import re
from pathlib import Path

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


def recognise(path: Path) -> str:
    """The encoding, judged on the first lines that are not ASCII, however late they come."""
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

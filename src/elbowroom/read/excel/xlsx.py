"""The XML inside an .xlsx file, for the few things that calamine does not tell.

Cells are searched as bytes: an XML parser would take longer than all the rest of the reading.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, is_zipfile

BLOCK = 2**22
OPENING = 4096  # bytes within which the root tag stands
LETTERS = 26
WORKBOOK = "xl/workbook.xml"


def part(path: Path, name: str) -> Element:
    """Give a small part, parsed; an empty one if the file has none such."""
    if is_zipfile(path):
        with ZipFile(path) as archive:
            if name in archive.namelist():
                return fromstring(archive.read(name))
    return Element("none")


def sheets(path: Path) -> dict[str, str]:
    """Give each sheet's part by the sheet's name; none in other kinds of workbook."""
    links = part(path, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in part(path, WORKBOOK).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.items()
        if attribute.endswith("}id") and link in targets
    }


def blocks(path: Path, sheet: str) -> Iterator[bytes]:
    """Give a sheet's XML in blocks of whole rows, without a namespace prefix on its tags."""
    if not (name := sheets(path).get(sheet)):
        return
    with ZipFile(path) as archive, archive.open(name) as member:
        root = re.search(rb"<(\w+:)worksheet", member.read(OPENING))
        member.seek(0)
        rest = b""
        while block := member.read(BLOCK):
            rows, end, rest = (rest + block).rpartition(b"row>")
            if root:
                rows = rows.replace(b"<" + root[1], b"<").replace(b"</" + root[1], b"</")
            yield rows + end


def column_number(letters: bytes) -> int:
    """A is 1 and AA is 27."""
    number = 0
    for letter in letters:
        number = number * LETTERS + letter - ord("A") + 1
    return number

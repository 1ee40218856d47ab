"""How a file writes a column, as far as its cells have shown."""

from elbowroom.read.dates import Order
from elbowroom.records import Record


class Notation(Record, frozen=True, omit_defaults=True):
    header: str | None = None  # as the file spells it, where the parameters spell it otherwise
    decimal: str | None = None  # the decimal mark
    order: Order | None = None  # what its dates put first
    zone: str | None = None  # in which its timestamps fall on their days

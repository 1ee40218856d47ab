"""Guessing the `data` parameters for a new file, once, with the reason for each."""

from elbowroom.config import Data
from elbowroom.proposal import customers, lines
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.identity import REPEATING, Buyer, Structure
from elbowroom.proposal.survey import survey
from elbowroom.read.names import locate, name_key
from elbowroom.read.source import Source


def _buyer(structure: Structure, given: Data, source: str) -> Buyer | None:
    """The customer, if the rows are orders or their lines."""
    names = [column.name for column in structure.columns]
    keys = set(map(name_key, names))
    if given.features and keys.issuperset(map(name_key, given.features)) and not given.lines:
        return None
    if not given.id:
        return structure.buyer()
    column = structure.columns[locate(source, names, {given.id: "data.id"})[given.id]]
    is_lines = given.lines or column.distinct < REPEATING * column.filled
    found = structure.buyer()
    return Buyer(column, "as given") if is_lines or (found and found.column is column) else None


def propose(source: Source, given: Data, by_row: bool = False) -> Proposal:
    """`given` holds the path, how to read the file, and any columns that the user has chosen.

    `by_row` says that each row is a customer.
    """
    seen = survey(source)
    structure = Structure(seen.columns)
    if by_row:
        return customers.propose(structure, given, source.key)
    if buyer := _buyer(structure, given, source.name):
        return lines.propose(structure, buyer, given)
    if seen.carried and not given.features:
        buyer = Buyer(seen.carried[0], "names each group of lines once", carried=True)
        return lines.propose(Structure(seen.carried), buyer, given)
    return customers.propose(structure, given, source.key)

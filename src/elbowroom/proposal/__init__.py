"""Guessing the `data` parameters for a new file, once, with the reason for each."""

from elbowroom.config import Data
from elbowroom.proposal import customers, lines
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.identity import Structure
from elbowroom.proposal.survey import survey
from elbowroom.read.source import Source


def propose(source: Source, given: Data) -> Proposal:
    """`given` holds the path, and how to read the file."""
    structure = Structure(survey(source))
    if buyer := structure.buyer():
        return lines.propose(structure, buyer, given)
    return customers.propose(structure, given, source.key)

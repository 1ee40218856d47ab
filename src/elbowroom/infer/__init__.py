"""Inferring the `data` parameters for a new file: right, or a short question.

Four decisions follow each other: what a row is and who the customer is (`customer`), what they
paid (`amount`), and which rows count (`rows`). Each scores its candidates from `signals`.
"""

from dataclasses import replace

from elbowroom.config import Data
from elbowroom.infer import customer, lines, table
from elbowroom.infer.proposal import Proposal
from elbowroom.infer.survey import Survey
from elbowroom.overrides import LINES, Overrides
from elbowroom.read.names import name_key


def _rows_are_customers(survey: Survey, given: Overrides, data: Data) -> bool:
    """Whether the user has said so, in one way or another."""
    if data.lines:
        return False
    columns = {name_key(column.name) for column in survey.outline.columns}
    has_features = data.features and columns.issuperset(map(name_key, data.features))
    has_outcome = data.outcome_columns and columns.issuperset(map(name_key, data.outcome_columns))
    return bool(
        has_features or has_outcome or LINES in given or ("data.id" in given and not data.id)
    )


def propose(survey: Survey, given: Overrides, data: Data) -> Proposal:
    """Propose the parameters. `data` holds the path, and the keys that the user has given."""
    outline = survey.outline
    if _rows_are_customers(survey, given, data):
        return table.propose(outline, given, data, survey.stored_key)
    column = outline.column(data.id, "data.id") if data.id else None
    buyer = customer.decide(outline, given, column)
    if survey.filled_down and (not buyer.column or buyer.question or column is outline.columns[0]):
        heading, filled = survey.filled_down.columns[0], Overrides({f"{LINES}.fill_down": True})
        buyer = customer.Buyer(heading, "heads each group of lines")
        return lines.propose(survey.filled_down, heading, buyer, filled | given, data)
    if buyer.column:
        return lines.propose(outline, buyer.column, buyer, given, data)
    return replace(table.propose(outline, given, data, survey.stored_key), question=buyer.question)

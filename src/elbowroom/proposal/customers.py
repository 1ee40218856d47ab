"""The `data` parameters for a table with a row for each customer."""

from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.errors import listed, quoted
from elbowroom.notices import note, warning
from elbowroom.proposal import pivot
from elbowroom.proposal.amounts import code_in
from elbowroom.proposal.column import Column
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.identity import Structure, is_surely_customer
from elbowroom.proposal.roles import Role, coordinates, is_measure, role
from elbowroom.read import header


def _is_among(column: Column, names: list[str]) -> bool:
    return header.key(column.name) in map(header.key, names)


def _as_given(column: Column, proposed: Role, given: Data) -> Role:
    if _is_among(column, given.features):
        return Role(column.name, "feature", "as given")
    if _is_among(column, given.describe):
        return Role(column.name, "describe", "as given")
    overruled = given.features if proposed.role == "feature" else given.describe
    if overruled and proposed.role in ("feature", "describe"):
        return Role(column.name, "unused", "not among those given")
    return proposed


def propose(structure: Structure, given: Data, stored_key: str | None) -> Proposal:
    columns = structure.columns
    key, why = structure.row_key(stored_key)
    if given.id:
        key, why = next(c for c in columns if _is_among(c, [given.id])), "as given"
    elif key and _is_among(key, given.features):
        key = None
    degrees = coordinates(columns)
    measures = [c for c in columns if is_measure(c) and c is not key and c not in degrees]
    zeroed = pivot.zero_when_blank(measures)
    roles = [
        Role(c.name, "id", why) if c is key else role(c, c in degrees, c in zeroed) for c in columns
    ]
    roles = [_as_given(column, each, given) for column, each in zip(columns, roles, strict=True)]
    features = [c for c, each in zip(columns, roles, strict=True) if each.role == "feature"]
    zeroed = [column for column in zeroed if column in features]
    value = pivot.value(features)
    data = replace(
        given,
        id=key and key.name,
        features=[column.name for column in features],
        describe=[each.column for each in roles if each.role == "describe"],
        value=[column.name for column in value],
        blank_is_zero=[column.name for column in zeroed],
        currency=given.currency or next(filter(None, (code_in(c.name) for c in value)), None),
    )

    notices = []
    if zeroed:
        names = listed([quoted(name) for name in data.blank_is_zero], 4)
        notices.append(note(f"A blank in {names} is taken as nothing bought."))
    if not features:
        notices.append(warning("No column is clearly one to segment by.", "Set data.features."))
    if not (key and is_surely_customer(key)) and (sign := structure.invoice_sign()):
        text = f"Each row is taken as a customer, though {sign}."
        notices.append(warning(text, "If the rows are invoice lines, set data.id and data.lines."))
    return Proposal(data, roles, notices)

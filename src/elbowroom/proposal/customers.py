"""The `data` parameters for a table with a row for each customer."""

from msgspec.structs import replace

from elbowroom.config import MOST_FEATURES, Data
from elbowroom.errors import listed, quoted
from elbowroom.notices import note, warning
from elbowroom.proposal import oddities, pivot
from elbowroom.proposal.amounts import code_in
from elbowroom.proposal.column import Column
from elbowroom.proposal.doubles import doubles
from elbowroom.proposal.draft import Proposal
from elbowroom.proposal.identity import Structure, is_surely_customer
from elbowroom.proposal.roles import Role, coordinates, is_measure, role
from elbowroom.read.names import name_key


def _is_among(column: Column, names: list[str]) -> bool:
    return name_key(column.name) in map(name_key, names)


def _as_given(column: Column, proposed: Role, given: Data) -> Role:
    if _is_among(column, given.features):
        return Role(column.name, "feature", "as given")
    if _is_among(column, given.describe):
        return Role(column.name, "describe", "as given")
    overruled = given.features if proposed.role == "feature" else given.describe
    if overruled and proposed.role in ("feature", "describe"):
        return Role(column.name, "unused", "not among those given")
    return proposed


def _refined(roles: dict[Column, Role], measured: list[Column]) -> dict[Column, Role]:
    """Categories easily take over the segments, so they are features only for want of numbers."""
    changed = {c: Role(c.name, "describe", why) for c, why in doubles(measured).items()}
    describing = [column for column, each in roles.items() if each.role == "describe"]
    latest = [c for c in describing if c.dated and c.hints("last date") and c.filled > c.rows / 2]
    if latest and not any("recency" in column.name.lower() for column in measured):
        column = min(latest, key=lambda column: len(column.name))
        changed[column] = Role(column.name, "feature", "gives a recency")
    if not measured:
        answers = [column for column in describing if not column.dated]
        changed |= {c: Role(c.name, "feature", "for want of numbers") for c in answers}
    return changed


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
    by_column = dict(zip(columns, roles, strict=True))
    measured = [column for column, each in by_column.items() if each.role == "feature"]
    chosen = [column for column in measured if _is_among(column, given.features)]
    if too_many := len(measured) > MOST_FEATURES:
        by_column |= {c: Role(c.name, "unused", "one of too many numbers") for c in measured}
        measured = chosen
    else:
        by_column |= _refined(by_column, measured)
    value = pivot.value(chosen or measured)
    roles = [_as_given(column, each, given) for column, each in by_column.items()]
    features = [c for c, each in zip(columns, roles, strict=True) if each.role == "feature"]
    zeroed = [column for column in zeroed if column in features]
    data = replace(
        given,
        id=key and key.name,
        features=[column.name for column in features],
        describe=[each.column for each in roles if each.role == "describe"][:MOST_FEATURES],
        value=[column.name for column in value],
        blank_is_zero=[column.name for column in zeroed],
        currency=given.currency or next(filter(None, (code_in(c.name) for c in value)), None),
    )

    notices = list(oddities.notices(measured))
    if zeroed:
        names = listed([quoted(name) for name in data.blank_is_zero], 4)
        notices.append(note(f"A blank in {names} is taken as nothing bought."))
    if too_many and not features:
        text = f"More than {MOST_FEATURES:,} columns could be features, which is the limit."
        notices.append(warning(text, "Choose some in data.features."))
    elif not features:
        notices.append(warning("No column is clearly one to segment by.", "Set data.features."))
    if not (key and is_surely_customer(key)) and (sign := structure.invoice_sign()):
        text = f"Each row is taken as a customer, though {sign}."
        notices.append(warning(text, "If the rows are invoice lines, set data.id and data.lines."))
    return Proposal(data, roles, notices)

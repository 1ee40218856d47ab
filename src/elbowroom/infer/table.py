"""The `data` parameters for a table with a row for each customer."""

from msgspec.structs import replace

from elbowroom.config import MOST_FEATURES, Data
from elbowroom.errors import UserError, quoted
from elbowroom.infer import oddities, value
from elbowroom.infer.column import Column
from elbowroom.infer.customer import row_key
from elbowroom.infer.proposal import Proposal, named
from elbowroom.infer.redundant import redundant_features
from elbowroom.infer.roles import Role, code_in, coordinates, role
from elbowroom.infer.structure import Structure
from elbowroom.notices import note
from elbowroom.overrides import Overrides


def _refined(roles: dict[Column, Role], measured: list[Column]) -> dict[Column, Role]:
    """Categories easily take over the segments, so they are features only for want of numbers."""
    changed = {c: Role("describe", why) for c, why in redundant_features(measured).items()}
    describing = [column for column, each in roles.items() if each.use == "describe"]
    latest = [
        c for c in describing if c.dated and c.is_named("last date") and c.filled > c.rows / 2
    ]
    if latest and not any("recency" in column.name.lower() for column in measured):
        changed[min(latest, key=lambda column: len(column.name))] = Role("feature")
    if not measured:
        changed |= {column: Role("feature") for column in describing if not column.dated}
    return changed


def propose(structure: Structure, given: Overrides, data: Data, stored_key: str | None) -> Proposal:
    """`data` holds the path and the keys that the user has given."""
    chosen = [structure.column(name, "data.features") for name in data.features]
    key, why = row_key(structure, stored_key)
    if "data.id" in given or key in chosen:
        key, why = structure.column(data.id, "data.id") if data.id else None, "as given"
    degrees = coordinates(structure.columns)
    zeroed = value.zero_when_blank([c for c in structure.measures if c not in (key, *degrees)])
    roles = {c: role(c, c in degrees, c in zeroed) for c in structure.columns if c is not key}
    measured = [column for column, each in roles.items() if each.use == "feature"]
    if len(measured) <= MOST_FEATURES:
        roles |= _refined(roles, measured)
    elif not chosen:
        raise UserError(
            f"More than {MOST_FEATURES:,} columns could be features, which is the limit. "
            "Choose some in data.features."
        )
    spent = value.spending(chosen or measured)
    features = chosen or [column for column, each in roles.items() if each.use == "feature"]
    describe = [c.name for c, each in roles.items() if each.use == "describe" and c not in features]
    data = replace(
        data,
        id=key and key.name,
        features=[column.name for column in features],
        describe=data.describe if "data.describe" in given else describe[:MOST_FEATURES],
        value=data.value if "data.value" in given else [column.name for column in spent],
        blank_is_zero=[column.name for column in zeroed if column in features],
        currency=data.currency or next(filter(None, (code_in(c.name) for c in spent)), None),
    )
    decisions = {
        "rows": "one for each customer",
        "customer": f"{quoted(key.name)}: {why}" if key else "the row's number",
        "features": named(data.features, 20),
        "value": named(data.value),
        "describe": named(data.describe),
    }
    used = {*data.features, *data.describe, *data.value}
    unused = {c.name: each.why for c, each in roles.items() if c.name and c.name not in used}
    notices = list(oddities.notices(chosen or measured))
    if data.blank_is_zero:
        notices.append(
            note(f"A blank in {named(data.blank_is_zero, 4)} is taken as nothing bought.")
        )
    return Proposal(data, decisions, unused, notices)

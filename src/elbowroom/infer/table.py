"""The `data` parameters for a table with a row for each customer, and its impossible values."""

import re
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import MOST_FEATURES, Config, Data
from elbowroom.errors import UserError, counted, listed, quoted
from elbowroom.infer import value
from elbowroom.infer.column import Column
from elbowroom.infer.customer import row_key
from elbowroom.infer.outline import Outline
from elbowroom.infer.proposal import Proposal, named
from elbowroom.infer.roles import Role, code_in, coordinates, role
from elbowroom.infer.value import redundant_features
from elbowroom.notices import Notice, note
from elbowroom.overrides import Overrides

OLDEST = 105  # years
FIRST_BIRTH = 1915
SMALL_COUNT = 20
PERCENT = r"(?i)%|(\b|_)(pct|percent(age)?)(\b|_)"
FEW = 0.03  # of the cells: more are the column's nature
FAR = 3  # times the next largest value


def _odd(column: Column) -> Iterator[tuple[Array, str]]:
    values = column.figures
    typical = np.median(values)
    if column.is_named("birth") and FIRST_BIRTH < typical < 2100:
        yield values < FIRST_BIRTH, "is too early for a year of birth"
    elif column.is_named("age") and 10 < typical < OLDEST:
        yield (values > OLDEST) | (values < 0), "is no age"
    elif column.is_named("count") or (not column.fractional and values.max() <= SMALL_COUNT):
        yield values < 0, "is negative"
    elif re.search(PERCENT, column.name) and values.min() >= 0:
        yield values > 100, "is above 100%"
    if len(distinct := np.unique(values)) > 2 and not column.is_named("birth", "age"):
        digits = set(f"{distinct[-1]:.0f}")
        if len(digits) == 1 and distinct[-1] >= max(99, FAR * distinct[-2]):
            yield values == distinct[-1], "looks like a placeholder"


def impossible_values(columns: list[Column]) -> Iterator[Notice]:
    for column in (column for column in columns if len(column.figures)):
        for odd, why in _odd(column):
            if 0 < odd.sum() <= max(1, FEW * len(odd)):
                shown = listed([f"{value:g}" for value in np.unique(column.figures[odd])], 4)
                where = f"{quoted(column.name)} has {shown} in {counted(int(odd.sum()), 'row')}"
                yield note(f"{where}, which {why}.", "Correct it if you can; extremes are capped.")


def _refined(roles: dict[Column, Role], measured: list[Column], guided: bool) -> dict[Column, Role]:
    """Categories easily take over the segments, unless an outcome decides their weight.

    Without one, they are features only for want of numbers.
    """
    changed = {c: Role("describe", why) for c, why in redundant_features(measured).items()}
    describing = [column for column, each in roles.items() if each.use == "describe"]
    latest = [
        c for c in describing if c.dated and c.is_named("last date") and c.filled > c.rows / 2
    ]
    if latest and not any("recency" in column.name.lower() for column in measured):
        changed[min(latest, key=lambda column: len(column.name))] = Role("feature")
    if guided or not measured:
        changed |= {column: Role("feature") for column in describing if not column.dated}
    return changed


def propose(outline: Outline, given: Overrides, data: Data, stored_key: str | None) -> Proposal:
    """Propose how to read customers. `data` holds the path and the keys that the user has given."""
    chosen = [outline.column(name, "data.features") for name in data.features]
    key, why = row_key(outline, stored_key)
    if "data.id" in given or key in chosen:
        key, why = outline.column(data.id, "data.id") if data.id else None, "as given"
    outcome = [outline.column(name, "data.outcome") for name in data.outcome_columns]
    degrees = coordinates(outline.columns)
    zeroed = value.zero_when_blank(
        [c for c in outline.measures if c not in (key, *degrees, *outcome)]
    )
    roles = {
        c: role(c, c in degrees, c in zeroed) for c in outline.columns if c not in (key, *outcome)
    }
    measured = [column for column, each in roles.items() if each.use == "feature"]
    if len(measured) <= MOST_FEATURES:
        roles |= _refined(
            roles, measured, bool(outcome) and given.applied(Config(data=data)).standardise.guide
        )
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
        "outcome": named(data.outcome_columns),
        "describe": named(data.describe),
    }
    used = {*data.features, *data.describe, *data.value}
    unused = {c.name: each.why for c, each in roles.items() if c.name and c.name not in used}
    notices = list(impossible_values(chosen or measured))
    if data.blank_is_zero:
        notices.append(
            note(f"A blank in {named(data.blank_is_zero, 4)} is taken as nothing bought.")
        )
    return Proposal(data, decisions, unused, notices)

"""Each customer then and now: the view `moves`, and what it adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager

from elbowroom.baseline.changes import AtRisk, Flow, Loss, Movements
from elbowroom.baseline.comparison import Comparison, view_earlier
from elbowroom.data import database
from elbowroom.data.database import Connection

LOST = 0.25  # of a customer's value, from which they are at risk
LISTED = 10
AT_RISK = f"""SELECT *, value_before - coalesce(value_after, 0) AS value_lost FROM moves
    WHERE value_before > 0 AND coalesce(value_after, 0) <= {1 - LOST} * value_before
    ORDER BY value_lost DESC, id"""


@contextmanager
def connect(comparison: Comparison, numbers: list[int]) -> Iterator[Connection]:
    """A move is the refit's if the baseline's model would have left the customer in place."""
    tables = {"listed": [comparison.baseline.customers], "today": comparison.today}
    if under_old := comparison.under_old_model:
        tables["under_old"] = under_old
    with database.connect(comparison.work.scratch, **tables) as db:
        view_earlier(db)
        db.rows(
            f"""CREATE TEMP TABLE moves AS SELECT id, "before", "after",
                    CASE WHEN "before" <> "after" AND unmoved THEN 'refit'
                         WHEN "before" <> "after" AND NOT unmoved THEN 'behaviour' END AS cause,
                    value_before, value_after
                FROM (SELECT coalesce(today.id, earlier.id) AS id, earlier.segment AS "before",
                        ({numbers})[today.segment + 1] AS "after", today.value AS value_after,
                        earlier.value AS value_before,
                        {"under_old.segment" if under_old else "NULL"} = earlier.segment AS unmoved
                    FROM today {"LEFT JOIN under_old USING (id)" if under_old else ""}
                    FULL JOIN earlier ON who = {database.id_key("today.id")})"""
        )
        yield db


def _total(column: str) -> str:
    """Write SQL for a total in millionths, which add up alike in any order."""
    return f"sum(try_cast({column} * 1e6 AS HUGEINT))::DOUBLE / 1e6"


def add_up(db: Connection) -> Movements:
    flows = db.rows(
        f"""SELECT "before", "after", count(*), count(*) FILTER (cause = 'refit'),
                   {_total("value_before")}, {_total("value_after")}
            FROM moves GROUP BY ALL ORDER BY 1, 2"""
    )
    found, at_risk = [Flow(*flow) for flow in flows], None
    if any(flow.value_before is not None for flow in found) and any(
        flow.value_after is not None for flow in found
    ):
        [(count, lost)] = db.rows(f"SELECT count(*), {_total('value_lost')} FROM ({AT_RISK})")
        columns = 'id, "before", "after", value_before, value_after'
        query = f"SELECT {columns} FROM ({AT_RISK} LIMIT {LISTED})"
        at_risk = AtRisk(count, lost or 0.0, [Loss(*row) for row in db.rows(query)])
    return Movements(found, at_risk)

"""Each customer then and now: the view `moves`, and what it adds up to."""

from collections.abc import Iterator
from contextlib import contextmanager

from elbowroom.baseline.changes import AtRisk, Flow, Loss, Movements
from elbowroom.baseline.comparison import Comparison, view_earlier
from elbowroom.data import database
from elbowroom.data.database import Connection

LOST = 0.25  # of a customer's value, from which they are at risk
LISTED = 10
AT_RISK = f"""SELECT *, round(value_before - coalesce(value_after, 0), 6) AS value_lost
    FROM spending
    WHERE value_before > 0 AND coalesce(value_after, 0) <= {1 - LOST} * value_before
    ORDER BY value_lost DESC, id"""
GAINING = f"""SELECT value_after - coalesce(value_before, 0) AS value_gained FROM spending
    WHERE value_after > 0 AND coalesce(value_before, 0) <= {1 - LOST} * value_after"""
MOVES = 'id, "before", "after", cause'


@contextmanager
def connect(comparison: Comparison, numbers: list[int]) -> Iterator[Connection]:
    """Make the views `moves`, with the value at the pin and today, and `spending`.

    For lines, `spending` holds the most recent days and as many before, which do not overlap.
    A move is the refit's if the baseline's model would have left the customer in place.
    """
    pinned_value = "NULL::DOUBLE" if comparison.unlike_values else "earlier.value"
    recent = "spent_before, spent_after," if comparison.dataset.recent_days else ""
    tables = {"listed": [comparison.baseline.customers], "today": comparison.today}
    if under_old := comparison.under_old_model:
        tables["under_old"] = under_old
    with database.connect(comparison.work.scratch, **tables) as db:
        view_earlier(db)
        db.rows(
            f"""CREATE TEMP TABLE everyone AS SELECT id, "before", "after", {recent}
                    CASE WHEN "before" <> "after" AND unmoved THEN 'refit'
                         WHEN "before" <> "after" AND NOT unmoved THEN 'behaviour' END AS cause,
                    value_before, value_after
                FROM (SELECT coalesce(today.id, earlier.id) AS id, earlier.segment AS "before",
                        ({numbers})[today.segment + 1] AS "after", today.value AS value_after,
                        {pinned_value} AS value_before, {recent}
                        {"under_old.segment" if under_old else "NULL"} = earlier.segment AS unmoved
                    FROM today {"LEFT JOIN under_old USING (id)" if under_old else ""}
                    FULL JOIN earlier ON who = {database.id_key("today.id")})"""
        )
        db.rows(f"CREATE VIEW moves AS SELECT {MOVES}, value_before, value_after FROM everyone")
        spent = f"SELECT {MOVES}, spent_before AS value_before, spent_after AS value_after"
        db.rows(f"CREATE VIEW spending AS {f'{spent} FROM everyone' if recent else 'FROM moves'}")
        yield db


def _total(column: str) -> str:
    """Write SQL for a total in millionths, which add up alike in any order."""
    return f"sum(try_cast({column} * 1e6 AS HUGEINT))::DOUBLE / 1e6"


def _at_risk(db: Connection, days: int | None) -> AtRisk | None:
    if not db.value("SELECT count(value_before) > 0 AND count(value_after) > 0 FROM spending"):
        return None
    [(losing, lost)] = db.rows(f"SELECT count(*), {_total('value_lost')} FROM ({AT_RISK})")
    [(gaining, gained)] = db.rows(f"SELECT count(*), {_total('value_gained')} FROM ({GAINING})")
    columns = 'id, "before", "after", value_before, value_after'
    largest = [Loss(*row) for row in db.rows(f"SELECT {columns} FROM ({AT_RISK} LIMIT {LISTED})")]
    return AtRisk(losing, lost or 0.0, gaining, gained or 0.0, days, largest)


def add_up(db: Connection, recent_days: int | None) -> Movements:
    flows = db.rows(
        f"""SELECT "before", "after", count(*), count(*) FILTER (cause = 'refit'),
                   {_total("value_before")}, {_total("value_after")}
            FROM moves GROUP BY ALL ORDER BY 1, 2"""
    )
    return Movements([Flow(*flow) for flow in flows], _at_risk(db, recent_days))

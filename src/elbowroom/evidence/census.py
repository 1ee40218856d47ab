"""Exact figures over all customers: sizes, means, medians, breakdowns, accounts to review."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.display import progress
from elbowroom.model.assign import BORDERLINE, assign
from elbowroom.model.model import Model

FAR = 3.0  # times the customers' root-mean-square distance from their centres
LISTED = 12
VALUES = 8  # of a describing column that get their own share


def _annotate(part: Part, model: Model, folder: Path) -> Path:
    assigned = assign(part.values(), model.scaling, model.centres, part)
    path = folder / part.path.name
    columns = {
        "place": assigned.labels,
        "runner_up": assigned.runners_up,
        "aside": assigned.aside,
        "away": assigned.distance,
        "nearness": assigned.closeness,
        "extremeness": np.square(assigned.rows).sum(axis=1),
    }
    table = part.read()
    write_part(path, pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns))
    return path


def _review(db: Any, condition: str, order: str) -> dict[str, Any]:
    chosen = f"FROM customers WHERE {condition}"
    columns = "id::VARCHAR, place, runner_up, round(away, 2)"
    return {
        "count": db.rows(f"SELECT count(*) {chosen}")[0][0],
        "listed": db.rows(
            f"SELECT {columns} {chosen} ORDER BY round({order}, 9) DESC, id LIMIT {LISTED}"
        ),
    }


def _breakdown(db: Any, column: str, k: int) -> dict[str, Any]:
    value = f"coalesce({column}, '(empty)')"
    query = f"""SELECT {value} AS v FROM customers
                GROUP BY v ORDER BY count(*) DESC, v LIMIT {VALUES + 1}"""
    common = [row[0] for row in db.rows(query)]
    values = sorted(common[:VALUES], key=lambda text: (len(text) if text.isdigit() else 99, text))
    counts = np.zeros((k, len(common)), int)
    query = f"""SELECT place, coalesce(list_position(?, {value}), {VALUES + 1}), count(*)
                FROM customers GROUP BY ALL"""
    for place, position, count in db.rows(query, values):
        counts[place, position - 1] = count
    return {"values": values + ["(others)"] * (len(common) > VALUES), "counts": counts}


def take(customers: Dataset, model: Model, typical: float, scratch: Path) -> dict[str, Any]:
    """`typical` is the root-mean-square distance of a customer from its centre."""
    k, columns = len(model.centres), [f"f{j}" for j in range(len(customers.features))]
    with database.connect(
        scratch, customers=customers.spread().map(_annotate, model, scratch)
    ) as db:
        medians = [
            (database.medians(db, column, "place"), database.medians(db, column)[0])
            for column in progress(columns, "medians", len(columns))
        ]
        return {
            "medians": [[by_segment.get(place) for by_segment, _ in medians] for place in range(k)],
            "overall_medians": [overall for _, overall in medians],
            "describe": {
                name: _breakdown(db, f"d{j}", k) for j, name in enumerate(customers.describe)
            },
            "review": {
                "aside": _review(db, "aside", "extremeness"),
                "far": _review(db, f"NOT aside AND away > {FAR * typical!r}::DOUBLE", "away"),
                "borderline": _review(db, f"nearness >= {BORDERLINE}", "nearness"),
            },
        }

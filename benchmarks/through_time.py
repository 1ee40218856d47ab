"""`history` beside a plain pandas loop."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.everywhere import lines
from benchmarks.scale import watched
from benchmarks.timing import heading, race, row, shell


def plain_history(file: Path, model: dict) -> None:
    table = pd.read_csv(file, parse_dates=["transaction_timestamp"], engine="pyarrow")
    table["day"] = table.transaction_timestamp.dt.normalize()
    encoder, found = model["encoder"], []
    for end in pd.date_range(table.day.min(), table.day.max(), freq="ME"):
        known = table[table.day <= end]
        inside = known[known.day > end - pd.Timedelta(days=model["lines"]["days"])]
        sums = inside.groupby("household_id").agg(
            f=("basket_id", "nunique"), m=("sales_value", "sum")
        )
        recency = (end - known.groupby("household_id").day.max()).dt.days
        values = pd.concat([recency, sums], axis=1).fillna(0)
        knees = [feature["knee"] for feature in encoder["features"]]
        low, high = np.array([feature["caps"] for feature in encoder["features"]]).T
        rows = np.log1p(values.to_numpy() / knees).clip(low, high) - encoder["scaler"]["mean"]
        rows /= encoder["scaler"]["deviation"]
        nearest = np.square(rows[:, None] - model["centres"]).sum(axis=2).argmin(axis=1)
        found.append(pd.DataFrame({"date": end, "segment": nearest, "value": values.m}))
    pd.concat(found).to_csv(file.with_name("plain.csv"))


def history() -> None:
    heading("twelve month-ends", "history, s", "GB", "one load, s", "pandas, s", "ratio")
    with tempfile.TemporaryDirectory() as name:
        folder, table = Path(name), lines(7)
        table.to_csv(folder / "lines.csv", index=False)
        shell(folder, "elbowroom init p --data lines.csv && cd p && dvc repro fit")()
        model = json.loads((folder / "p/data/processed/model.json").read_bytes())
        times, _ = race(
            3,
            ours=shell(folder / "p", "elbowroom history -o out.csv"),
            load=shell(folder / "p", "python stage.py load"),
            plain=lambda: plain_history(folder / "lines.csv", model),
        )
        memory = watched(folder / "p", "elbowroom history -o out.csv")[1]
        ratio = f"{times['plain'] / times['ours']:.1f}×"
        row(f"{len(table):,} lines", times["ours"], memory, times["load"], times["plain"], ratio)


def run() -> None:
    history()

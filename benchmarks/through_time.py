"""`history` beside a plain pandas loop, and how well segments foretell spending."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.everywhere import lines
from benchmarks.scale import watched
from benchmarks.timing import heading, race, row, shell
from elbowroom.config import Data
from elbowroom.describe.outlook import follow
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import start, steps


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


def explained(groups: np.ndarray, spent: np.ndarray) -> float:
    """The share of the variance that the groups' means foretell, for customers held out."""
    table, errors = pd.DataFrame({"group": groups, "spent": spent}), 0.0
    for fold in range(5):
        unseen = table.index % 5 == fold
        means = table[~unseen].groupby("group").spent.mean()
        guess = table.group[unseen].map(means).fillna(table.spent[~unseen].mean())
        errors += np.square(table.spent[unseen] - guess).sum()
    return 1 - errors / np.square(spent - spent.mean()).sum()


def foretelling() -> None:
    heading("file", "days ahead", "k", "our segments", "RFM score in k bands", "125 RFM cells")
    for path in data.cdnow(), data.journey_file():
        with tempfile.TemporaryDirectory() as name:
            work = Workspace(Path(name))
            given = Overrides()
            file = start.open_file(Data(str(path)), given, work)
            begun = start.start(file.source, file.settled(given, work)[0], given, work)
            steps.fit.run(begun)
            config, dataset, model, k = begun.config, begun.dataset, begun.model, begun.config.k
            followed = follow(dataset, model, config, work)
            values = pd.DataFrame({j: followed.column(f"f{j}") for j in range(3)}) * [-1, 1, 1]
            fifths = np.ceil(5 * values.rank(pct=True))
            bands = np.ceil(k * fifths.sum(axis=1).rank(pct=True))
            groupings = followed.clusters, bands, fifths @ [100, 10, 1]
            scores = [
                explained(np.array(each), followed.column("spent_next")) for each in groupings
            ]
            row(path.name, dataset.horizon, k, *scores)


def run() -> None:
    foretelling()
    history()

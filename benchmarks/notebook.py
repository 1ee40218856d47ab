"""The whole job from a CSV file, beside the notebook that an analyst would write."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

import elbowroom
from benchmarks import data
from benchmarks.timing import heading, race, row


def clustered(rows: np.ndarray) -> np.ndarray:
    labels = [KMeans(k, n_init=10, random_state=0).fit_predict(rows) for k in range(2, 11)]
    return max(
        labels, key=lambda own: silhouette_score(rows, own, sample_size=5000, random_state=0)
    )


def of_amounts(table: pd.DataFrame) -> np.ndarray:
    return clustered(StandardScaler().fit_transform(np.log1p(table)))


def of_answers(table: pd.DataFrame) -> np.ndarray:
    return clustered(StandardScaler().fit_transform(pd.get_dummies(table, dtype=float)))


def of_lines(table: pd.DataFrame) -> np.ndarray:
    table["Date"] = pd.to_datetime(table.Date)
    own = table.groupby("Customer").agg(
        r=("Date", "max"), f=("Order", "nunique"), m=("Amount", "sum")
    )
    return of_amounts(own.assign(r=(table.Date.max() - own.r).dt.days))


def answers(rows: int, questions: int, levels: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    usual = rng.integers(levels, size=(5, questions))[rng.integers(5, size=rows)]
    given = np.where(rng.random(usual.shape) < 0.4, usual, rng.integers(levels, size=usual.shape))
    return pd.DataFrame(np.array(list("abcdefghij"))[given]).add_prefix("Question ")


def lines(count: int, customers: int) -> pd.DataFrame:
    rng, orders = np.random.default_rng(0), count // 3
    zeal, order = rng.lognormal(size=customers), np.sort(rng.integers(orders, size=count))
    return pd.DataFrame(
        {
            "Order": order,
            "Customer": rng.choice(customers, orders, p=zeal / zeal.sum())[order],
            "Date": np.datetime64("2025-01-01") + order * 730 // orders,
            "Amount": rng.lognormal(2, 1, count).round(2),
        }
    )


def run() -> None:
    heading("`segment` from a CSV file", "ours, s", "the notebook, s", "ratio")
    cases = {
        "3,000 × 6": (data.customers(3000), of_amounts),
        "100,000 × 12": (data.customers(100_000, 12), of_amounts),
        "3,000 rows, 24 categories of 8 levels": (answers(3000, 24, 8), of_answers),
        "3M lines of 40,000 customers": (lines(3_000_000, 40_000), of_lines),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for name, (table, notebook) in cases.items():
            table.to_csv(file, index=False)
            ours = partial(elbowroom.segment, file, quiet=True)
            times, _ = race(3, ours=ours, theirs=lambda job=notebook: job(pd.read_csv(file)))
            row(name, times["ours"], times["theirs"], f"{times['theirs'] / times['ours']:.1f}×")

"""Slow and obvious versions, as oracles."""

import json
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd


def squares(X, centres):
    return sum((X[:, j, None] - centres[:, j]) ** 2 for j in range(X.shape[1]))


def lloyd(X, start, max_iter=300):
    centres, iterations = np.array(start, float), 0
    while iterations < max_iter:
        iterations += 1
        labels, means = squares(X, centres).argmin(axis=1), centres.copy()
        for c in set(labels):
            means[c] = [
                float(sum(map(Fraction, column)) / len(column)) for column in X[labels == c].T
            ]
        if (means == centres).all():
            break
        centres = means
    distances = squares(X, centres)
    return distances.argmin(axis=1), centres, distances.min(axis=1).sum(), iterations


def best_sse(X, k):
    """By trying every partition."""
    labellings = (np.array([0, *rest]) for rest in product(range(k), repeat=len(X) - 1))
    return min(
        sum(X[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))
        for labels in labellings
    )


def stability(X, labels, refit, resamples=100):
    """Hennig's clusterwise bootstrap."""
    rng, overlaps = np.random.default_rng(1), {c: [] for c in set(labels)}
    for _ in range(resamples):
        drawn = rng.integers(len(X), size=len(X))
        again = refit(X[drawn])
        groups = [set(drawn[again == c]) for c in set(again)]
        for c, found in overlaps.items():
            if before := set(drawn[labels[drawn] == c]):
                found.append(max(len(before & group) / len(before | group) for group in groups))
    return {c: np.mean(found) for c, found in overlaps.items()}


def rfm(lines, until, days):
    """For each customer with a line up to `until`."""
    until = pd.Timestamp(until)
    known = lines[lines.Date <= until]
    by, inside = known.groupby("Customer"), known[known.Date > until - pd.Timedelta(days=days)]
    table = (
        pd.DataFrame(
            {
                "recency": (until - by.Date.max()).dt.days,
                "frequency": inside.groupby("Customer").Order.nunique(),
                "monetary": inside.groupby("Customer").Amount.sum().round(6),
                "tenure": (until - by.Date.min()).dt.days,
            }
        )
        .fillna(0)
        .sort_index()
    )
    return table.assign(average_order_value=(table.monetary / table.frequency).fillna(0))


class Model:
    """Of numbers under `transform: auto`, from its file."""

    def __init__(self, path):
        self.stored = json.loads(path.read_bytes())

    def place(self, table):
        encoder, columns = self.stored["encoder"], []
        for feature in encoder["features"]:
            values = table[feature["name"]]
            if feature["knee"]:
                values = np.sign(values) * np.log1p(abs(values) / feature["knee"])
            columns.append(values.clip(*feature["caps"]))
        rows = (np.array(columns).T - encoder["scaler"]["mean"]) / encoder["scaler"]["deviation"]
        nearest = np.square(rows[:, None] - self.stored["centres"]).sum(axis=2).argmin(axis=1)
        return pd.Series(np.array(self.stored["numbers"])[nearest], table.index)


def seeding(X, weights, k, rng, init):
    """The rows that a start takes, each drawn by the running total of its chances."""
    chosen = []
    while len(chosen) < k:
        gaps = squares(X, X[chosen]).min(axis=1) if chosen else np.ones(len(X))
        if init == "farthest" and chosen:
            chosen.append(gaps.argmax())
            continue
        running = (weights * (gaps if init == "k-means++" else gaps > 0)).cumsum()
        chosen.append(np.count_nonzero(running <= rng.random() * running[-1]))
    return X[chosen]

"""How well six guided segments foretell an outcome, for customers whom the run never saw.

python -m benchmarks.outcome customers.csv=Churn 'other.csv={Status: [Left]}' --lines lines.parquet

A table is split three times, 70 to 30. Lines need the columns Customer, Date and Amount, and
their last days are kept from the run.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from ruamel.yaml import YAML
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import elbowroom

K, SPLITS = 6, 3


def as_numbers(table):
    def numeric(column):
        found = pd.to_numeric(column.astype(str).str.replace(r"[$, ]", "", regex=True), "coerce")
        return found if found.notna().mean() > 0.9 else column

    return pd.get_dummies(table.apply(numeric), dtype=float).to_numpy(float)


def timed(table, **given):
    start = time.perf_counter()
    return elbowroom.segment(table, k=K, quiet=True, **given), time.perf_counter() - start


def of_table(table, outcome, split):
    [(column, levels)] = outcome.items() if isinstance(outcome, dict) else [(outcome, None)]
    answers = table[column].astype(str)
    y = (
        answers.isin(map(str, levels))
        if levels
        else answers.str[0].str.lower().isin(["1", "y", "t"])
    )
    train, test = train_test_split(table.index, test_size=0.3, random_state=split, stratify=y)
    unseen = table.loc[test].drop(columns=column)

    def auc(result):
        rates = result.segments.set_index("segment").outcome.fillna(y[train].mean())
        return roc_auc_score(y[test], rates[result.score(unseen).segment])

    given = {"outcome": outcome, "missing": "median"}
    guided, seconds = timed(table.loc[train], **given)
    plain, _ = timed(table.loc[train], guide=False, **given)
    _, plain_seconds = timed(table.loc[train].drop(columns=column), missing="median")
    x = as_numbers(table[guided.params["data"]["features"]])
    peers = {
        "tree": DecisionTreeClassifier(max_leaf_nodes=K, random_state=0),
        "boosting": HistGradientBoostingClassifier(learning_rate=0.05, max_depth=4, random_state=0),
    }
    figures = {"plain": auc(plain), "guided": auc(guided), "reported": guided.usefulness["auc"]}
    for name, peer in peers.items():
        figures[name] = roc_auc_score(
            y[test], peer.fit(x[train], y[train]).predict_proba(x[test])[:, 1]
        )
    return figures | {"smallest": guided.segments.share.min(), "time": seconds / plain_seconds}


def of_lines(lines):
    """Each grouping predicts its own mean, as measured on the other half of the customers."""
    span = (lines.Date.max() - lines.Date.min()).days
    end = lines.Date.max() - pd.Timedelta(days=180 if span > 500 else 90)
    past, later = lines[lines.Date <= end], lines[lines.Date > end]
    own = past.groupby("Customer")
    rfm = pd.DataFrame({"r": own.Date.max(), "f": own.Date.nunique(), "m": own.Amount.sum()})
    y = later.groupby("Customer").Amount.sum().reindex(rfm.index, fill_value=0)

    def bands(column, count):
        return pd.qcut(column.rank(method="first"), count, labels=False)

    def r2(groups):
        half = np.random.default_rng(0).random(len(y)) < 0.5
        other = [groups.map(y[side].groupby(groups).mean()) for side in (half, ~half)]
        return r2_score(y, other[1].where(half, other[0]).fillna(y.mean()))

    reading = {"id": "Customer", "lines": {"amount": ["Amount"], "date": "Date", "skip": {}}}
    plain, plain_seconds = timed(past, **reading)
    guided, seconds = timed(past, outcome="next_spend", **reading)
    groupings = {
        "plain": plain.assignments.set_index("id").segment.reindex(y.index),
        "guided": guided.assignments.set_index("id").segment.reindex(y.index),
        "deciles": bands(rfm.m, 10),
        "RFM cells": 25 * bands(rfm.r, 5) + 5 * bands(rfm.f, 5) + bands(rfm.m, 5),
    }
    figures = {name: r2(groups) for name, groups in groupings.items()}
    return figures | {"smallest": guided.segments.share.min(), "time": seconds / plain_seconds}


def of_chance(seed):
    rng = np.random.default_rng(seed)
    table = (
        pd.DataFrame(rng.normal(size=(1000, 40))).add_prefix("x").assign(y=rng.random(1000) < 0.3)
    )
    return elbowroom.segment(table, outcome="y", k=K, k_max=1, quiet=True).usefulness["auc"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="FILE=OUTCOME")
    parser.add_argument("--lines", nargs="*", default=[])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    chance = [of_chance(seed) for seed in range(5)]
    print(f"Reported AUC for pure chance and 40 features: {min(chance):.3f} to {max(chance):.3f}")
    found = {}
    for path, _, outcome in (pair.partition("=") for pair in arguments.tables):
        table = pd.read_csv(path, sep=None, engine="python", encoding="utf-8-sig")
        table = table.rename(columns=str.strip)
        outcome = YAML(typ="safe").load(outcome)
        splits = pd.DataFrame([of_table(table, outcome, split) for split in range(SPLITS)])
        found[path.rpartition("/")[2]] = splits.mean().to_dict() | {
            "smallest": splits.smallest.min()
        }
    if found:
        aucs = pd.DataFrame(found)
        print(aucs.assign(mean=aucs.mean(axis=1)).T.round(3).to_string())
    if arguments.lines:
        r2s = {path.rpartition("/")[2]: of_lines(pd.read_parquet(path)) for path in arguments.lines}
        print(pd.DataFrame(r2s).T.round(3).to_string())


if __name__ == "__main__":
    main()

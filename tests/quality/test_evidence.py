"""Silhouette, stability, rules and medians against plain versions."""

import re
import sys
from collections import Counter

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples
from sklearn.tree import DecisionTreeClassifier
from support import FEATURES, FIVE, paths, scaled, spenders, spending, wholesale

import elbowroom
from elbowroom.data.fields import Number
from elbowroom.describe import profiles, rules, tree
from elbowroom.model.stored import open_model
from elbowroom.quality.advice import Gaps, Quality, recommend, undecided
from elbowroom.storage import read_json


def evaluated(project, table, k=5):
    project.use(table).set(k=k, elbow={"k_max": 2}).run(*FIVE, "advise", "evaluate")
    return scaled(table[FEATURES]), project.assignments().segment.to_numpy(), project.csv("quality")


def test_silhouette_and_medians_are_exact_also_with_repeated_rows(project):
    table = pd.concat([wholesale(), wholesale()[:41]])
    X, labels, quality = evaluated(project, table)
    widths = pd.Series(silhouette_samples(X, labels))
    assert project.json("quality")["silhouette"] == pytest.approx(widths.mean(), abs=1e-6)
    assert quality.silhouette.tolist() == pytest.approx(
        widths.groupby(labels).mean().tolist(), abs=1e-6
    )
    evidence, order = read_json(paths.evidence), open_model(paths.model).order
    medians = np.array([found["by_segment"] for found in evidence["typical"]]).T[order]
    assert medians.tolist() == table[FEATURES].groupby(labels).median().to_numpy().tolist()


def test_a_sample_keeps_small_segments(project):
    table = spenders(14_000)
    table.loc[:11, FEATURES] += 200_000
    X, labels, quality = evaluated(project, table, 3)
    assert (labels == 2).sum() == 12 and read_json(paths.advice)["sampled"] < 7000
    widths = pd.Series(silhouette_samples(X, labels)).groupby(labels).mean()
    assert quality.silhouette.tolist() == pytest.approx(widths.tolist(), abs=0.03)
    assert quality.stability[2] == 1


def test_stability_is_hennigs(project):
    X, labels, quality = evaluated(project, wholesale())
    plain = naive.stability(X, labels, KMeans(5, n_init=20, random_state=0).fit_predict)
    assert quality.stability[:4].tolist() == pytest.approx([plain[c] for c in range(4)], abs=0.07)
    assert np.isnan(quality.stability[4]) and quality.verdict[4] == "too small to judge"
    assert project.json("quality")["least_stability"] == quality.stability.min()


def test_one_customer_less_leaves_the_others_resamples_as_they_were():
    table = spenders(1500)[FEATURES]
    advice = [
        elbowroom.segment(own, k_max=4, quiet=True)._run.advice
        for own in (table, table.drop(7), table.drop(700)[FEATURES[::-1]] * 100)
    ]
    stabilities = [sorted(each.by_k[2].stabilities) for each in advice]
    assert np.ptp(stabilities, axis=0).max() < 0.005


def qualities(*least):
    sizes = ([100] * k for k in range(1, len(least) + 1))
    return [
        Quality(0, own, 0.2, [], [figure] * len(own), Gaps(9, 0))
        for own, figure in zip(sizes, least, strict=True)
    ]


@pytest.mark.parametrize(
    ("least", "k"),
    [
        ([1, 0.99, 0.86, 0.9, 0.85, 0.84], 5),
        ([1, 0.99, 0.77, 0.6, 0.79], 3),
        ([1, 0.99, 0.74, 0.5], 3),
        ([1, 0.99, 0.59, 0.5], 2),
    ],
)
def test_no_k_wins_by_a_hair(least, k):
    assert recommend(qualities(*least), None).recommended_k == k


def test_among_equals_the_bend_goes_first():
    by_k = qualities(1, 0.99, 0.9, 0.9, 0.9)
    by_k[3] = replace(by_k[3], bends=True)
    assert recommend(by_k, None).recommended_k == 4


def test_only_what_could_change_the_advice_is_resampled_further():
    least = np.array([1, 0.85, 0.85, 0.95, 0.85, 0.75, 0.5, 0.85])
    ranges = list(zip(qualities(*least - 0.03), qualities(*least + 0.03), strict=True))
    assert undecided(qualities(*least), ranges) == [4]


def test_slices_of_one_cloud_are_not_stable(project):
    cloud = wholesale().assign(
        **dict(zip(FEATURES, np.random.default_rng(0).normal(size=(6, 440)), strict=True))
    )
    assert evaluated(project, cloud)[2].stability.max() < 0.6


@pytest.mark.parametrize("offset", [0, 1e12])
def test_rules_find_a_round_threshold(offset):
    X = spending(2000, 2) + offset
    labels, weights = (X[:, 1] > offset + 1000).astype(int), np.ones(2000)
    found = rules.Rules(
        list(map(rules.Term, ["Milk", "Fresh"], X.T)), weights, labels, 2
    ).described()
    cut = f"{offset + 1000:,.0f}"
    assert [(rule.conditions, rule.right) for rule in found] == [
        ([f"Fresh at most {cut}"], 1),
        ([f"Fresh above {cut}"], 1),
    ]


def test_rule_accuracy_is_measured_on_unseen_customers():
    labels = np.random.default_rng(1).integers(10, size=60)
    terms = [rules.Term("", column) for column in spending(60).T]
    assert rules.Rules(terms, np.ones(60), labels, 10).accuracy() < 0.25


@given(st.integers(0, 999), st.integers(2, 6), st.integers(2, 12))
def test_the_tree_places_rows_as_scikit_learns_does(seed, k, leaves):
    rng = np.random.default_rng(seed)
    ranks, weights = rng.integers(40, size=(3, 300)), rng.uniform(1, 5, 300)
    labels = (ranks[0] // 9 + ranks[1] // 14 + (rng.random(300) < 0.2)) % k
    root = tree.grow(ranks, weights, labels, tree.Limits(4, leaves, 0.01))
    theirs = DecisionTreeClassifier(max_depth=4, max_leaf_nodes=leaves, min_impurity_decrease=0.01)

    def place(row, node=root):
        if not node.children:
            return node.label
        low, high = node.children
        return place(row, low if row[node.feature] <= node.rank else high)

    assert (
        list(map(place, ranks.T)) == theirs.fit(ranks.T, labels, weights).predict(ranks.T).tolist()
    )


def test_the_last_stages_run_without_the_slow_imports(project):
    project.set(k=2, elbow={"k_max": 2}).run(*FIVE, "advise")
    for stage in "summarise", "evaluate", "report":
        command = sys.executable, "-X", "importtime", "-m", "elbowroom", "stage", stage
        imported = re.findall(r"\| +(\w+)$", project.shell(*command), re.MULTILINE)
        assert "numpy" in imported and not {"numba", "sklearn", "duckdb"} & set(imported)


def test_spellings_of_yes_are_one_answer_in_a_profile():
    cells = Counter({("Yes", 0): 30, ("Y", 0): 5, ("no", 0): 5, ("No", 1): 30, ("y", 1): 2})
    [level] = profiles._of_levels(Number("Member", "category"), cells, 2).levels
    assert (level.name, level.counts) == ("", [35, 2])

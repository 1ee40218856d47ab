"""The textbook method, and the exact sums under it."""

from fractions import Fraction

import naive
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import DATA, FEATURES, scaled, spending, wholesale

import elbowroom
from elbowroom.display import number
from elbowroom.kmeans import exact

CORNERS = np.array([[0, 0], [0, 1], [10, 10], [10, 11]])


def textbook(X, start, **options):
    return elbowroom.KMeans(len(start), method="lloyd", init=start, **options).fit(X)


def test_worked_example():
    model = textbook(CORNERS, CORNERS[:2])
    assert model.labels_.tolist() == [0, 0, 1, 1]
    assert model.cluster_centers_.tolist() == [[0, 0.5], [10, 10.5]]
    assert (model.inertia_, model.n_iter_, model.converged_) == (1, 3, True)


def test_max_iter_labels_once_more():
    model = textbook(CORNERS, CORNERS[:2], max_iter=1)
    assert model.cluster_centers_.tolist() == [[0, 0], [20 / 3, 22 / 3]]
    assert (model.labels_.tolist(), model.converged_) == ([0, 0, 1, 1], False)
    assert (textbook(CORNERS, CORNERS[:2], max_iter=0).cluster_centers_ == CORNERS[:2]).all()


def test_tie_goes_to_the_earlier_centre_and_an_empty_cluster_stays():
    model = textbook([[0]], [[-1], [1]])
    assert (model.labels_.tolist(), model.cluster_centers_.tolist()) == ([0], [[0], [1]])


def test_only_the_thorough_method_leaves_a_local_optimum():
    X = np.array([[0], [1], [10], [11], [20], [21]])
    assert textbook(X, X[:3]).inertia_ == 101
    assert elbowroom.KMeans(3, init=X[:3]).fit(X).inertia_ == 1.5


@pytest.mark.parametrize(
    ("edition", "curve", "sizes"),
    [
        (
            "typescript",
            "2640.00 1954.18 1608.43 1333.17 1070.46 989.84 891.23 777.72 666.15 705.77",
            [277, 96, 54, 11, 2],
        ),
        (
            "php",
            "2640.00 1954.18 1614.52 1334.36 1085.27 947.20 888.22 775.24 690.81 618.17",
            [265, 96, 65, 10, 4],
        ),
        (
            "python",
            "2640.00 1954.80 1610.15 1345.47 1070.46 934.77 890.83 798.85 746.01 617.64",
            [277, 96, 54, 11, 2],
        ),
    ],
)
def test_published_runs(edition, curve, sizes):
    X, best = scaled(wholesale()[FEATURES]), {}
    runs = pd.read_csv(DATA / "textbook_starts.csv").query("edition == @edition")
    assert len(runs) == 100
    for run in runs.itertuples():
        model = textbook(X, X[list(map(int, run.rows.split()))])
        assert (model.inertia_, model.n_iter_) == (pytest.approx(run.sse, abs=1e-6), run.iterations)
        best[run.k] = min(best.get(run.k, model), model, key=lambda model: model.inertia_)
    assert " ".join(f"{model.inertia_:.2f}" for model in best.values()) == curve
    assert sorted(np.bincount(best[5].labels_), reverse=True) == sizes


def test_halves_are_shown_rounded_away_from_zero():
    assert [number(x) for x in (34708.5, -100.5, 0.01234, 0.0, 1e-12)] == [
        "34,709",
        "-101",
        "0.0123",
        "0",
        "1e-12",
    ]


@given(st.data(), st.integers(1, 150), st.integers(1, 7), st.integers(1, 6), st.integers(0, 12))
def test_equals_the_naive_version_even_with_ties(data, n, d, k, max_iter):
    X = data.draw(arrays(float, (n, d), elements=st.integers(-4, 4)))
    start = data.draw(arrays(float, (k, d), elements=st.integers(-6, 6)))
    labels, centres, sse, iterations = naive.lloyd(X, start, max_iter)
    model = textbook(X, start, max_iter=max_iter)
    assert (model.labels_ == labels).all() and (model.cluster_centers_ == centres).all()
    assert (model.inertia_, model.n_iter_) == (pytest.approx(sse), iterations)


@pytest.mark.parametrize(
    ("n", "d", "k"), [(150_000, 6, 10), (20_000, 20, 10), (8000, 50, 25), (3000, 1, 40)]
)
@pytest.mark.parametrize("scale", [1, 1e-45, 1e45])
def test_bounds_never_skip_a_row_that_moves(n, d, k, scale):
    X = scaled(spending(n, d)) * scale
    ours, theirs = textbook(X, X[:k]), sklearn.cluster.KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    assert (ours.labels_ == theirs.labels_).all() and ours.n_iter_ == theirs.n_iter_
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10, abs=0)


@given(st.lists(st.floats(-1e200, 1e200), max_size=30))
def test_sums_are_exact(values):
    groups = np.arange(len(values)) % 2
    assert exact.total(np.array(values)) == sum(map(Fraction, values))
    assert exact.totals(np.array(values), groups, 2)[1] == sum(map(Fraction, values[1::2]))

"""The search on many categories, against the definition and the search on full rows."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import pairwise_distances
from support import scaled

import elbowroom
from elbowroom.kmeans import sample, search
from elbowroom.kmeans.seeding import plus_plus
from elbowroom.kmeans.table import Table


def answers(rows, seed):
    """Twenty questions with five levels in four groups, a number, and some rows twice."""
    rng = np.random.default_rng(seed)
    usual = rng.integers(5, size=(4, 20))[rng.integers(4, size=rows)]
    given = np.where(rng.random(usual.shape) < 0.4, usual, rng.integers(5, size=usual.shape))
    X = scaled(np.c_[np.eye(5)[given].reshape(rows, -1), rng.lognormal(size=rows)])
    return np.r_[X, X[: rows // 5]]


@settings(max_examples=20)
@given(st.integers(0, 99), st.integers(2, 9), st.integers(0, 5))
def test_no_single_move_lowers_the_sse_at_the_end(seed, k, surplus):
    drawn = sample.draw(Table.of(answers(150, seed)), 1000)
    assert drawn.sparse
    found = search.descend(drawn, plus_plus(drawn, k + surplus, Random(seed)), k, 300)
    squares, weights = pairwise_distances(drawn.rows, found.centres, "sqeuclidean"), drawn.weights
    labels = squares.argmin(axis=1)
    means = [np.average(drawn.rows, 0, weights * (labels == c)) for c in range(k)]
    assert found.converged and found.centres == pytest.approx(np.array(means), abs=1e-9)
    assert found.sse == pytest.approx(squares.min(axis=1) @ weights, rel=1e-11)
    for row, weight, own in zip(squares, weights, labels, strict=True):
        if rest := found.sizes[own] - weight:
            joining = np.delete(row * found.sizes / (found.sizes + weight), own)
            assert joining.min() >= row[own] * found.sizes[own] / rest - 1e-6


def test_it_finds_what_the_search_on_full_rows_finds_in_any_row_order(monkeypatch):
    X = answers(400, 0)
    ours, turned = (elbowroom.KMeans(4).fit(rows) for rows in (X, X[::-1]))
    assert ours.cluster_centers_.tobytes() == turned.cluster_centers_.tobytes()
    monkeypatch.setattr(sample, "WIDE", 10**6)
    assert ours.inertia_ == pytest.approx(elbowroom.KMeans(4).fit(X).inertia_, rel=1e-12)

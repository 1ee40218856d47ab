"""The default method, the starts, the sample and the elbow rule."""

from itertools import pairwise
from random import Random
from threading import Event

import naive
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import DATA, FEATURES, OUTSIDE, needs_outside_files, scaled, spending, wholesale

import elbowroom
from elbowroom.kmeans import seeding, thorough
from elbowroom.kmeans.knee import suggest
from elbowroom.kmeans.sample import draw
from elbowroom.kmeans.settings import INITS, Settings
from elbowroom.kmeans.solver import Solver
from elbowroom.kmeans.table import Table
from elbowroom.parallel import threads


def best_known(name):
    X = wholesale()[FEATURES].to_numpy(float)
    known = pd.read_csv(DATA / "best_known.csv").query("dataset == @name and k <= 10")
    return scaled(np.log1p(X) if name.endswith("log1p") else X), known.sse.tolist()


@pytest.mark.parametrize("name", ["wholesale", "wholesale_log1p"])
def test_best_known_values(name):
    X, known = best_known(name)
    assert list(elbowroom.elbow(X).sse.values()) == pytest.approx(known, abs=1e-6)


@pytest.mark.parametrize(("seed", "init"), list(enumerate(INITS)))
def test_best_known_value_is_no_luck_of_the_columns_order_or_signs(seed, init):
    """Breeding ignores the seed, but the rows' hashes order its draws: mirroring changes them."""
    X, known = best_known("wholesale")
    rng = np.random.default_rng(seed)
    mirrored = rng.permutation(X, axis=1) * rng.choice([-1, 1], X.shape[1])
    orders = [np.square(draw(Table.of(rows), 1000).rows).sum(axis=1) for rows in (X, mirrored)]
    assert not np.allclose(*orders)
    model = elbowroom.KMeans(10, init=init, random_state=seed).fit(mirrored)
    assert model.inertia_ == pytest.approx(known[-1], abs=1e-6)


@pytest.mark.parametrize("name", ["wholesale", "wholesale_log1p"])
def test_best_known_values_are_no_luck_of_the_searchs_own_stream(name):
    X, known = best_known(name)
    sample = draw(Table.of(X), 1000)
    for stream in range(100, 105):
        found = [
            thorough.breed(sample, k, [], Settings(), Random(stream))[0].sse for k in range(2, 11)
        ]
        assert found == pytest.approx(known[1:], abs=1e-6)


@needs_outside_files
@pytest.mark.parametrize("name", ["iris", "ruspini", "gr202"])
def test_proven_optima(name):
    X = pd.read_csv(OUTSIDE / f"reference/{name}.csv")
    for case in pd.read_csv(DATA / "optima.csv").query("dataset == @name").itertuples():
        # The printed optimum is 3792.49, but the reference solution in docs/method.md has this SSE.
        optimum = 3794.488 if (name, case.k) == ("gr202", 10) else case.sse
        for seed in range(5):
            assert elbowroom.KMeans(case.k, random_state=seed).fit(X).inertia_ == pytest.approx(
                optimum, rel=1e-5
            )


@settings(max_examples=20)
@given(arrays(float, (7, 2), elements=st.integers(-20, 20), unique=True), st.integers(2, 3))
def test_finds_the_optimum_of_tiny_tables(X, k):
    assert elbowroom.KMeans(k).fit(X).inertia_ == pytest.approx(naive.best_sse(X, k))


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.floats(-1e9, 1e9)),
    st.sampled_from([0, 1, 300]),
    st.sampled_from(INITS),
)
def test_curve_never_rises(X, max_iter, init):
    curve = elbowroom.elbow(X, k_max=6, n_init=1, max_iter=max_iter, init=init).sse
    assert all(after <= before for before, after in pairwise(curve.values()))


@pytest.mark.parametrize("n", [3000, 12_000, 70_000])
def test_no_worse_than_scikit_learn_on_a_sample(n):
    X = scaled(spending(n, seed=n))
    curve = elbowroom.elbow(X, k_max=8).sse
    for k in 3, 8:
        assert (
            curve[k]
            <= 1.0005 * sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit(X).inertia_
        )
        assert curve[k] == elbowroom.KMeans(k, random_state=5).fit(X).inertia_


def test_rare_big_spenders_get_their_segment():
    X = np.random.default_rng(0).normal(size=(200_000, 3))
    X[:3] += 2000
    assert np.bincount(elbowroom.KMeans(2).fit(X).labels_).tolist() == [199_997, 3]


def test_sample_keeps_a_block_of_equal_rows_at_its_weight():
    X = spending(200_000)
    X[:80_000] = 0
    sample = draw(Table.of(X), 2000)
    assert sample.weights[~sample.rows.any(axis=1)].tolist() == [80_000]
    assert sample.weights.sum() == pytest.approx(len(X), rel=0.06)


def test_few_distinct_rows_in_a_large_table_are_all_found():
    X = np.r_[np.arange(200_000) % 3, 3, 4, 5][:, None]
    assert elbowroom.KMeans(6).fit(X).inertia_ == 0


@pytest.mark.parametrize("init", ["k-means++", "farthest", "kmc2"])
def test_spread_out_starts_reach_every_group(init):
    X = np.random.default_rng(0).normal(size=(400, 2)) + 1000 * (np.arange(400) % 8)[:, None]
    start = seeding.METHODS[init](draw(Table.of(X), 1000), 8, Random(0))
    assert sorted((start[:, 0] / 1000).round()) == list(range(8))


def test_random_start_takes_numpys_rows_across_blocks():
    X = spending(300_000, 2)
    start = Solver(Table.of(X), Settings("lloyd", "random", 1, 0, seed=7)).solve(4).centres
    assert (start == X[np.random.default_rng(7).choice(len(X), 4, replace=False)]).all()


@pytest.mark.parametrize(("groups", "d"), [(2, 6), (3, 2), (4, 6), (5, 3)])
def test_suggested_k_does_not_depend_on_k_max(groups, d):
    rng = np.random.default_rng(groups)
    corners = 14 * rng.permuted(np.tile(np.arange(groups)[:, None], d), axis=0)
    X = corners[np.arange(240) % groups] + rng.normal(size=(240, d))
    curve = list(elbowroom.elbow(X, k_max=40, n_init=1).sse.values())
    assert {suggest(curve[:k_max], len(X)) for k_max in (6, 10, 20, 40)} == {groups}


@pytest.mark.parametrize("d", [1, 2, 3, 6])
@pytest.mark.parametrize("shape", ["uniform", "normal", "lognormal"])
def test_shapeless_data_has_no_elbow(shape, d):
    X = getattr(np.random.default_rng(d), shape)(size=(500, d))
    assert elbowroom.elbow(X, k_max=12, n_init=2).suggested_k is None


@given(st.sampled_from(["k-means++", "random", "farthest"]), st.integers(0, 999), st.integers(1, 9))
def test_starts_equal_the_naive_ones(init, seed, k):
    sample = draw(Table.of(np.log(spending(60, 3, seed)).round()), 1000)
    expected = naive.seeding(sample.rows, sample.weights, k, Random(seed), init)
    assert (seeding.METHODS[init](sample, k, Random(seed)) == expected).all()


def test_searches_end_when_nobody_reads_the_curve_any_more(monkeypatch):
    monkeypatch.setattr(threads, "_chosen", 2)
    begun, go_on, ended, steps = Event(), Event(), Event(), []

    def search(k):
        if k:
            try:
                begun.set()
                go_on.wait(10)
                threads.each(steps.append, range(100))
            finally:
                ended.set()

    curve = threads.stream(search, range(2))
    next(curve)
    assert begun.wait(10)
    curve.close()
    go_on.set()
    assert ended.wait(10) and not steps


def test_near_ties_on_shapeless_data_are_settled_on_all_rows():
    X = np.random.default_rng(1).normal(size=(300_000, 3))
    plain = elbowroom.KMeans(8, method="lloyd", n_init=6, max_iter=1000).fit(X)
    assert elbowroom.KMeans(8).fit(X).inertia_ <= 1.0005 * plain.inertia_

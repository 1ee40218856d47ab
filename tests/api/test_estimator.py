"""`elbowroom.KMeans` as notebook users meet it."""

import pickle
import random
import signal
import subprocess
import sys
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from support import FEATURES, ROOT, shell, spending, wholesale

import elbowroom
from elbowroom.kmeans.settings import INITS, METHODS


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", METHODS)
def test_passes_scikit_learns_checks(method):
    results = check_estimator(elbowroom.KMeans(method=method))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline_with_a_frame():
    table = wholesale()[FEATURES]
    pipeline = make_pipeline(StandardScaler(), elbowroom.KMeans()).fit(table)
    labels = pickle.loads(pickle.dumps(pipeline)).predict(table)
    assert np.bincount(labels).tolist() == [269, 97, 63, 10, 1]
    assert (labels == pipeline[-1].labels_).all()
    assert (labels == pipeline.transform(table).argmin(axis=1)).all()
    assert -pipeline.score(table) == pipeline[-1].inertia_ == pytest.approx(1058.755172)


def test_type_layout_and_offset_have_no_say():
    X = wholesale()[FEATURES].to_numpy()
    expected = elbowroom.KMeans(7).fit(X.astype(float))
    for same in (
        X,
        X.astype(np.float32),
        np.asfortranarray(X),
        X.tolist(),
        X + 1e12,
        X - 1e12,
        X * 1e-12,
    ):
        assert (elbowroom.KMeans(7).fit(same).labels_ == expected.labels_).all()
    assert elbowroom.KMeans(7).fit(X + 1e12).inertia_ == pytest.approx(expected.inertia_)


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize("method", METHODS)
def test_weights_count_as_repeats(method, init):
    X, weights = spending(300, 3), np.random.default_rng(0).integers(4, size=300)
    model = elbowroom.KMeans(6, method=method, init=init, n_init=2)
    repeated = model.fit(X.repeat(weights, axis=0)).cluster_centers_, model.inertia_
    model.fit(X, sample_weight=weights)
    assert (model.cluster_centers_, model.inertia_) == tuple(
        pytest.approx(x, rel=1e-12) for x in repeated
    )
    assert (model.labels_ == model.predict(X)).all()


@pytest.mark.parametrize("sentinel", [1e15, 3.4e38, -1e99])
def test_a_sentinel_does_not_blur_the_other_rows(sentinel):
    X = spending(90, 2)
    plain, model = elbowroom.KMeans(3).fit(X), elbowroom.KMeans(4).fit([*X, [sentinel, sentinel]])
    assert (model.labels_[:-1] == plain.labels_).all()
    assert model.cluster_centers_[:3] == pytest.approx(plain.cluster_centers_, rel=1e-6)
    heavy = elbowroom.KMeans(4).fit([*X, [1e6, 1e6]], sample_weight=[1] * 90 + [1e30])
    assert heavy.inertia_ == pytest.approx(plain.inertia_)


def test_predict_equals_labels_where_rows_tie():
    X = np.array([[0], [2], [3], [3], [3], [3], [4], [-2]])
    for seed in range(20):
        model = elbowroom.KMeans(
            3, method="lloyd", init="random", n_init=1, max_iter=0, random_state=seed
        ).fit(X)
        assert (model.predict(X) == model.labels_).all()


def test_leaves_input_and_global_random_state_alone():
    X = spending(500)
    X.flags.writeable = False
    before = pickle.dumps((np.random.get_state(), random.getstate()))
    elbowroom.KMeans(random_state=None).fit(X), elbowroom.elbow(X, 3)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before


def test_too_few_distinct_rows_warn_as_in_scikit_learn():
    with pytest.warns(ConvergenceWarning, match="only 2 distinct"):
        model = elbowroom.KMeans(3).fit([[0], [0], [1], [1], [1]])
    assert (model.labels_.tolist(), model.inertia_) == ([1, 1, 0, 0, 0], 0)
    assert list(elbowroom.elbow([[0], [0], [1]]).sse) == [1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k_max": 0}, "k_max is 0"),
        ({"n_init": 2.5}, "n_init is 2.5"),
        ({"method": "best"}, "thorough, lloyd"),
        ({"sample_weight": [1, -1]}, "negative"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        elbowroom.elbow([[1], [2]], **options)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
@pytest.mark.parametrize("method", ["predict", "transform", "score"])
def test_gaps_in_a_dask_array_get_no_cluster(method, gap):
    X = spending(40, 2)
    model = elbowroom.KMeans(2).fit(X)
    X[33, 1] = gap
    with pytest.raises(ValueError, match="NaN"):
        np.asarray(getattr(model, method)(da.from_array(X, chunks=(10, 1))))


def test_a_row_without_weight_gets_no_cluster_for_nan():
    with pytest.raises(ValueError, match="NaN"):
        elbowroom.KMeans(2).fit([[0], [1], [np.nan]], sample_weight=[1, 1, 0])


HOLDERS = {
    "numpy": np.asarray,
    "list": lambda times: [[time, 1.5] for time in times[:, 0]],
    "pandas": pd.DataFrame,
    "mixed": lambda times: pd.DataFrame(times).assign(amount=1.5).rename(columns=str),
    "objects": lambda times: pd.DataFrame(times).astype(object),
    "categories": lambda times: pd.DataFrame(times).astype("category"),
    "dask": lambda times: da.from_array(times, chunks=2),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("kind", ["datetime64[s]", "timedelta64[s]"])
def test_nat_is_refused(kind, holder):
    X = HOLDERS[holder](np.array([[1], [2], [30], ["NaT"]], object).astype(kind))
    model = elbowroom.KMeans(2).fit(spending(9, np.shape(X)[1]))
    for call in model.predict, model.transform, model.score, model.fit, elbowroom.elbow:
        with pytest.raises(ValueError, match="NaT"):
            np.asarray(call(X))


def test_takes_all_of_scikit_learns_parameters(capsys):
    X = spending(200)
    expected = elbowroom.KMeans(8).fit(X)
    theirs = sklearn.cluster.KMeans(algorithm="elkan", copy_x=False, verbose=1).get_params()
    assert elbowroom.KMeans(**theirs).fit(X).inertia_ == expected.inertia_
    assert str(expected.inertia_) in capsys.readouterr().out


@pytest.mark.parametrize(
    "options", [{"n_init": "many"}, {"tol": -1}, {"tol": "0"}, {"algorithm": "thorough"}]
)
def test_a_slip_in_scikit_learns_parameters_is_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} is "):
        elbowroom.KMeans(1, **options).fit([[1], [2]])


def test_a_callable_gives_the_starts():
    X, starts = spending(200), []

    def any_rows(X, n_clusters, random_state):
        starts.append(X[random_state.choice(len(X), n_clusters, replace=False)])
        return starts[-1]

    model = elbowroom.KMeans(6, method="lloyd", init=any_rows, n_init=4).fit(X)
    ends = [sklearn.cluster.KMeans(6, init=start, tol=0).fit(X).inertia_ for start in starts]
    assert len(set(ends)) == 4 and model.inertia_ == pytest.approx(min(ends))
    assert elbowroom.KMeans(6, init=any_rows).fit(X).inertia_ <= model.inertia_
    with pytest.raises(ValueError, match="shape"):
        elbowroom.KMeans(6, init=lambda X, k, random_state: X[:2]).fit(X)


def test_a_large_table_is_not_copied(monkeypatch):
    monkeypatch.setenv("ELBOWROOM_THREADS", "2")
    X, model = np.asfortranarray(spending(10**6)), elbowroom.KMeans(4)
    tracemalloc.start()
    model.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes


def test_imports_only_what_is_used():
    code = (
        "import sys, elbowroom; a = 'numpy' in sys.modules; elbowroom.elbow([[1], [2]]); "
        "print(a, 'sklearn' in sys.modules)"
    )
    assert shell(ROOT, sys.executable, "-c", code).split() == ["False", "False"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_search_of_hours():
    code = (
        "import signal, threading, numpy, elbowroom; search = elbowroom.elbow;"
        "signal.signal(2, signal.default_int_handler); X = numpy.random.rand(300_000, 20);"
        "threading.Timer(1, print, ['busy'], {'flush': True}).start(); search(X, 200, 1000)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()

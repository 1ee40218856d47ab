"""The stages, run in this process."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import StandardScaler
from support import DATA, FEATURES, FIVE, paths, spenders, wholesale

from elbowroom.errors import UserError
from elbowroom.features.transforms import log1p
from elbowroom.project import params


def test_default_run(project):
    project.run(*FIVE, "crosscheck")
    known = pd.read_csv(DATA / "best_known.csv").query("dataset == 'wholesale' and k <= 10")
    assert project.csv("elbow").sse.tolist() == known.sse.tolist()
    assert project.json("fit")["sse"] == project.json("elbow")["sse"]["k5"] == 1058.755172
    segments, labels = project.csv("segments"), project.assignments().segment.to_numpy()
    assert segments["size"].tolist() == [269, 97, 63, 10, 1]
    assert segments.filter(like="mean_").to_numpy() == pytest.approx(
        wholesale()[FEATURES].groupby(labels).mean().to_numpy()
    )
    assert project.json("crosscheck") == {"runs": 100, "runs_agreeing": 100, "runs_apart": 0}
    peers = project.csv("crosscheck")
    assert (peers.sse <= peers.kmeans_pp_sse).all() and (peers.sse <= peers.minibatch_sse).all()


def test_textbook_run(project):
    project.set(search={"method": "lloyd", "init": "random"}).run()
    published = pd.read_csv(DATA / "textbook_starts.csv").query("edition == 'python'")
    assert project.csv("elbow").sse.tolist() == published.groupby("k").sse.min().tolist()
    columns = ["start", "sse", "iterations"]
    assert (
        project.csv("starts").to_numpy().tolist()
        == published.query("k == 5")[columns].to_numpy().tolist()
    )
    assert project.csv("segments")["size"].tolist() == [277, 96, 54, 11, 2]


def test_crosscheck_notices_a_wrong_engine_and_counts_ties_apart(project, monkeypatch):
    grid = pd.DataFrame(np.indices((5, 5)).reshape(2, -1).T, columns=["a", "b"])
    project.use(grid, features=["a", "b"], describe=[]).set(elbow={"k_max": 3}).run(
        *FIVE[:3], "crosscheck"
    )
    runs = project.json("crosscheck")
    assert runs["runs_apart"] > 0 and runs["runs_agreeing"] + runs["runs_apart"] == 30
    monkeypatch.setattr("elbowroom.kmeans.table.Table.sse", lambda table, centres: 1.0)
    assert project.run("crosscheck").json("crosscheck")["runs_agreeing"] == 0


def test_k_above_k_max_is_searched_directly(project):
    assert project.set(k=8, elbow={"k_max": 2}).run().json("fit")["sse"] == 736.828671


@pytest.mark.parametrize("method", ["thorough", "lloyd"])
def test_max_iter_shows(project, method):
    assert (
        project.set(search={"method": method, "max_iter": 1}).run().json("fit")["converged"]
        is False
    )


@pytest.mark.parametrize("transform", ["none", "log1p", "share"])
def test_constant_column_has_no_say(project, transform, capsys):
    project.set(standardise={"transform": transform}, elbow={"k_max": 5})
    before = project.run().assignments()
    project.use(wholesale().assign(Flat=14.62), features=["Flat", *FEATURES]).run()
    assert project.assignments().equals(before)
    assert "without effect: 'Flat'" in capsys.readouterr().out
    assert project.csv("segments").mean_Flat[0] == 14.62


@pytest.mark.parametrize("change", [lambda x: x * 1e-12, lambda x: x * 1e-200, lambda x: x + 1e12])
def test_tiny_and_offset_columns_count_in_full(project, change):
    table = wholesale()
    project.use(table.assign(Milk=change(table.Milk))).set(elbow={"k_max": 5}).run()
    assert project.json("fit")["sse"] == pytest.approx(1058.755172, abs=1e-4)


@pytest.mark.parametrize(
    ("transform", "shape"),
    [("none", np.asarray), ("log1p", np.log1p), ("share", lambda X: X / X.sum(axis=1)[:, None])],
)
def test_scaling_equals_scikit_learns(project, transform, shape):
    project.set(standardise={"transform": transform}).run("load", "standardise")
    expected = StandardScaler().fit_transform(shape(wholesale()[FEATURES].to_numpy()))
    assert project.standardised() == pytest.approx(expected, abs=1e-12)


@given(st.floats(0, 1e100))
def test_own_logarithm(x):
    assert log1p(np.array([x]))[0] == pytest.approx(math.log1p(x), rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("transform", "value", "message"),
    [("log1p", -1, "negative"), ("share", -1, "negative"), ("share", 0, "no shares")],
)
def test_values_that_a_transform_cannot_take(project, transform, value, message):
    table = wholesale()
    table.loc[3, FEATURES] = value
    with pytest.raises(UserError, match=f"customers.csv, row 5, column 'Fresh'.*{message}"):
        project.use(table).set(standardise={"transform": transform}).run()


def test_set_aside(project):
    marked = project.set(standardise={"set_aside": 0.05}).run().assignments().set_aside
    extremeness = (StandardScaler().fit_transform(wholesale()[FEATURES]) ** 2).sum(axis=1)
    assert set(np.flatnonzero(marked)) == set(extremeness.argsort()[-22:])
    assert project.json("summary")["smallest"] > 20 and project.json("summary")["rows"] == 440
    assert project.json("elbow")["sse"]["k1"] == 418 * 6


def test_tiny_segments_means_stay_out_of_git_and_ci_logs(project, capsys, monkeypatch):
    project.use(wholesale()).set(elbow={"k_max": 5}).run()
    assert project.csv("segments").mean_Fresh.isna().tolist() == [False] * 4 + [True]
    assert pd.read_csv(paths.segments).mean_Fresh[4] == 36_847
    assert "36,847" in capsys.readouterr().out
    monkeypatch.setenv("CI", "true")
    project.run("summarise")
    said = capsys.readouterr().out
    assert "Small group 4" in said and "36,847" not in said


def test_formulas_in_ids_stay_text(project):
    ids = ["=1+1", "+SUM(A1)", "-2+3", "@x", "-5", 'a,"b"', " 007"]
    project.use(wholesale()[:7].assign(Customer=ids), id="Customer").set(k=2).run()
    assert project.assignments().index.tolist() == ["'" + id_ for id_ in ids[:4]] + ids[4:]


def test_a_table_too_small_for_k_leaves_metrics_alone(project):
    before = project.set(elbow={"k_max": 5}).run().results()
    with pytest.raises(UserError, match="k is 5, but customers.csv has only 3 distinct rows"):
        project.use(pd.concat([wholesale()[:3]] * 9)).run()
    assert project.results() == before


def test_spilled_rows_give_the_same_bytes(project, monkeypatch):
    before = project.use(spenders(150_000)).set(k=3, elbow={"k_max": 3}).run().results()
    monkeypatch.setattr("elbowroom.features.blocks.IN_MEMORY", 0)
    assert project.run().results() == before
    assert not list(paths.interim.glob(".*"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kk": 1}, "'kk' is not a parameter"),
        ({"search": {"tol": 1}}, "'search.tol' is not a parameter"),
        ({"k": "five"}, "k is 'five'"),
        ({"k": True}, "k is True"),
        ({"k": 10**6}, "1 to 250"),
        ({"n_init": 10**6}, "1 to 1,000"),
        ({"seed": -1}, "seed is -1"),
        ({"elbow": 5}, "elbow must hold"),
        ({"standardise": {"set_aside": 5}}, "such as 0.05"),
        ({"data": {"missing": "mean"}}, "drop, error, median, zero"),
        ({"data": {"features": []}}, "data.features is empty"),
        ({"data": {"encoding": "klingon"}}, "data.encoding"),
        ({"data": {"lines": {"amount": "x"}}}, "needs data.id"),
    ],
)
def test_bad_parameters(project, changes, message):
    with pytest.raises(UserError, match=f"params.yaml: .*{message}"):
        project.set(**changes).run()


def test_parameters_read_as_dvc_reads_them(project):
    file = project.folder / "params.yaml"
    file.write_text(
        file.read_text()
        .replace("k: 5", "k: 010")
        .replace("0.0 ", "1e-2 ")
        .replace("id: null", "id: no")
    )
    read = params.read(paths.params)
    assert (read.k, read.standardise.set_aside, read.data.id) == (10, 0.01, "no")

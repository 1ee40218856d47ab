"""Scoring, drift and the model file."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from samples import LINES_DATA as LINES
from samples import LINES_TEXT as TEXT
from support import DATA, FEATURES, paths, spending, wholesale

from elbowroom.kmeans.sample import draw
from elbowroom.kmeans.table import Table
from elbowroom.model import drift
from elbowroom.model.assign import assign
from elbowroom.model.stored import open_model
from elbowroom.project import baseline


def score(project, table, *options, out="out.csv", ok=True):
    (project.folder / "new.csv").write_text(
        table if isinstance(table, str) else table.to_csv(index=False)
    )
    return project.shell("elbowroom", "score", "new.csv", "-o", out, *options, ok=ok)


@pytest.fixture
def trained(project):
    return project.use(wholesale(ids=True), id="Customer").set(elbow={"k_max": 1}).run()


def test_training_file_gets_its_assignments_in_any_column_order(project):
    table = wholesale(ids=True)
    table.loc[::9, "Milk"] = np.nan
    project.use(table, id="Customer", missing="median")
    project.set(standardise={"transform": "log1p", "set_aside": 0.05}, elbow={"k_max": 1}).run()
    assert "Drift" not in score(
        project, table.iloc[:, ::-1].rename(columns=str.upper).drop(columns="REGION")
    )
    scored = project.assignments("out.csv")
    assert scored.segment.equals(project.assignments().segment)
    score(project, table[::9])  # has no median of its own
    assert project.assignments("out.csv").equals(scored[::9])


def test_distances_and_formats(trained):
    table = wholesale(ids=True).replace({"Customer": {"C0000": "=1+1", "C0001": "007"}})
    model = open_model(paths.model)
    rows = model.encoder.apply(table[FEATURES].to_numpy(float))[0]
    lengths = np.linalg.norm(rows[:, None] - np.array(model.centres)[model.order], axis=2)
    near, second = np.sort(lengths)[:, :2].T
    for out, read in (
        ("o.xlsx", lambda name: pd.read_excel(name, dtype={"id": str}, engine="openpyxl")),
        ("o.parquet", pd.read_parquet),
    ):
        score(trained, table, out=out)
        scored = read(out)
        assert list(scored) == ["id", "segment", "name", "distance", "runner_up", "borderline"]
        assert scored.id.tolist() == table.Customer.tolist()
        assert scored.distance.tolist() == pytest.approx(near, abs=1e-6)
        assert (scored.runner_up == lengths.argsort()[:, 1]).all()
        assert (scored.borderline == (near >= 0.9 * second)).all()


@pytest.mark.parametrize(
    "out", ["new.csv", "data/../new.csv", "customers.csv", "metrics/elbow.csv", "out.pdf"]
)
def test_out_never_overwrites_an_input(trained, out):
    before = trained.results(), (trained.folder / "customers.csv").read_bytes()
    assert out in score(trained, wholesale(ids=True), out=out, ok=False)
    assert (trained.results(), (trained.folder / "customers.csv").read_bytes()) == before
    assert pd.read_csv("new.csv").equals(wholesale(ids=True))


def test_lapsed_customers_do_not_look_recent(project):
    project.use(TEXT, describe=[], **LINES | {"features": ["recency"]}).set(k=2).run()
    lapsed, trained = "\n".join(TEXT.splitlines()[:4]), project.assignments().segment
    score(project, lapsed)
    assert project.assignments("out.csv").loc["B", ["segment", "distance"]].tolist() == [
        trained.B,
        0,
    ]
    score(project, lapsed, "--as-of", "2026-01-17")
    assert project.assignments("out.csv").loc["B", ["segment", "distance"]].tolist() == [
        trained.A,
        0,
    ]
    assert "Set --as-of" in score(project, lapsed, "--as-of", "2026-01-01", ok=False)


def findings(model, values):
    sample = draw(Table.of(np.asarray(values, float)), drift.SAMPLE)
    distance = assign(sample.rows, model.encoder, model.centres).distance
    found = drift.findings(model.profile, model.learned.fields, sample, distance, len(values))
    return [finding.text for finding in found]


def test_drift_names_the_feature(trained):
    model, table = open_model(paths.model), wholesale()[FEATURES]
    for factor in 100, 0.5:
        said = " ".join(findings(model, table * factor))
        assert all(f"'{name}': the median is {factor} times" in said for name in FEATURES)
    for name in FEATURES:
        assert findings(model, table.assign(**{name: table[name] * 1.3})) == [
            f"'{name}': the median is 1.3 times the training data's."
        ]
    for name, own in table.items():
        for changed in own.mask(own.index % 4 == 0, 0), own.clip(upper=own.quantile(0.8)):
            assert f"'{name}'" in " ".join(findings(model, table.assign(**{name: changed})))
    assert "Drift" in score(trained, wholesale(ids=True).assign(Milk=table.Milk * 100))


@pytest.mark.parametrize(
    "values",
    [wholesale()[FEATURES].to_numpy(), spending(30_000) * (spending(30_000, seed=1) > 900)],
    ids=["wholesale", "sparse"],
)
def test_drift_is_quiet_on_samples_of_the_training_data(project, values):
    project.use(pd.DataFrame(values, columns=FEATURES), describe=[]).set(elbow={"k_max": 1}).run()
    model, rng = open_model(paths.model), np.random.default_rng(0)
    for size in 1, 5, 20, 100, 440, 2000:
        assert sum(bool(findings(model, rng.choice(values, size))) for _ in range(500)) <= 5


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"numbers": [', '"numbers": [9,'), "is damaged"),
        (lambda text: json.dumps(json.loads(text) | {"format": 99}), "newer elbowroom"),
    ],
)
def test_damaged_and_newer_models(trained, damage, message):
    paths.model.write_text(damage(paths.model.read_text()))
    assert message in score(trained, wholesale(ids=True), ok=False)


def test_format_1_still_opens(project):
    shutil.copytree(DATA / "format-1", paths.baseline)
    paths.model.parent.mkdir()
    shutil.copy(baseline.current(paths).customers.parent / "model.json", paths.model)
    score(project, wholesale(ids=True))
    scored = project.assignments("out.csv")
    assert scored.segment.value_counts().tolist() == [269, 97, 63, 10, 1]
    assert set(scored.name[scored.segment == 0]) == {"Cafés"}
    project.use(wholesale(ids=True), id="Customer").set(elbow={"k_max": 1}).run()
    assert project.json("fit")["baseline"] == dict.fromkeys(
        ["changed_share", "refit_gain", "new", "vanished"], 0
    )

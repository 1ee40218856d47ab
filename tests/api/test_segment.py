"""`elbowroom.segment` and `elbowroom.load`, as a notebook uses them."""

import json
import pickle
import re
import sys
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import orders
from support import CASES, FEATURES, Project, paths, shell, wholesale

import elbowroom
from elbowroom.records import to_json

QUICK = {"k": 3, "k_max": 3, "n_init": 2, "quiet": True}


@pytest.fixture(scope="module")
def result():
    return elbowroom.segment(wholesale(ids=True), k=5, k_max=5, transform="none", quiet=True)


def test_the_textbooks_segments_with_exact_means(result):
    table, found = wholesale(ids=True), result.segments
    assert found["size"].tolist() == [269, 97, 63, 10, 1] and result.k == 5
    assert result.assignments.id.tolist() == table.Customer.tolist()
    means = table[FEATURES].groupby(result.assignments.segment).mean()
    assert found.filter(like="mean_").to_numpy() == pytest.approx(means.to_numpy())
    assert found.stability[0] > 0.75 and np.isnan(found.stability[4])
    assert result.params["data"]["describe"] == ["Channel", "Region"]
    assert pickle.loads(pickle.dumps(result)).segments.equals(found)


def test_every_kind_of_table_gives_one_result_and_leaves_no_file(tmp_path, monkeypatch, capsys):
    table = wholesale().assign(Customer=np.arange(440) * 7 + 1000)
    table.to_excel(tmp_path / "t.xlsx", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = table.copy()
    first = elbowroom.segment(table, **QUICK | {"quiet": False}).assignments
    assert "is named as the customer" in capsys.readouterr().out and table.equals(before)
    assert first.id.equals(table.Customer.rename("id"))
    mixed = table.astype({"Milk": object})
    mixed.loc[0, "Milk"] = "9656"
    same = pl.from_pandas(table), pa.table(table), "t.xlsx", table.set_index("Customer"), mixed
    for other in same:
        assert elbowroom.segment(other, **QUICK).assignments.equals(first)
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]


@pytest.mark.parametrize("rows", [slice(10, None), slice(None, None, -2)])
def test_a_frames_own_index_is_the_id(rows):
    table = wholesale()[rows].assign(band=lambda table: pd.qcut(table.Milk, 3))
    assert elbowroom.segment(table, **QUICK).assignments.id.tolist() == table.index.tolist()
    found = elbowroom.segment(wholesale(), **QUICK)
    assert found.score(table).id.tolist() == table.index.tolist()


def test_rows_that_stand_twice_count_once(capsys):
    table = wholesale(ids=True)
    twice = pd.concat([table, table[:99]], ignore_index=True)
    found = elbowroom.segment(twice, **QUICK | {"quiet": False})
    assert found.assignments.equals(elbowroom.segment(table, **QUICK).assignments)
    assert re.search("left out: repeated row +99", capsys.readouterr().out)


def test_given_choices_overrule_the_proposal():
    lines = orders().assign(Status=lambda lines: np.where(lines.Order % 9, "Paid", "Cancelled"))
    found = elbowroom.segment(lines, id="Town", lines={"amount": "Quantity"}, **QUICK)
    counted = lines[lines.Status == "Paid"]
    assert set(found.assignments.id) == set(lines.Town)
    assert found.segments.eval("size * mean_monetary").sum() == pytest.approx(
        counted.Quantity.sum()
    )
    table = wholesale(ids=True)
    found = elbowroom.segment(table, features=table.columns[2:4], describe=[], **QUICK)
    assert (found.params["data"]["features"], found.params["data"]["describe"]) == (
        FEATURES[:2],
        [],
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": ["Cream"]}, "The table has no column 'Cream'"),
        ({"k": 0}, "k is 0. Use a whole number from 1 to 250"),
        ({"colour": 1}, "'colour' is not a parameter"),
        ({"missing": "error"}, "The table, row 4, column 'Milk': the cell is empty"),
    ],
)
def test_errors_have_the_command_lines_words(change, message):
    table = wholesale(ids=True)
    table.loc[3, "Milk"] = None
    with pytest.raises(elbowroom.UserError, match=message):
        elbowroom.segment(table, **QUICK | change)


def test_scoring_and_its_drift(result):
    table = wholesale(ids=True)
    scored = result.score(table.iloc[:, ::-1])
    assert list(scored) == ["id", "segment", "name", "distance", "runner_up", "borderline"]
    assert scored[["id", "segment"]].equals(result.assignments)
    with pytest.warns(UserWarning, match="'Milk': the median is 100 times"):
        result.score(table.assign(Milk=table.Milk * 100))


def test_users_text_stays_text_in_a_notebook():
    table = wholesale().rename(columns={"Milk": "<script>"})
    page = elbowroom.segment(table, **QUICK)._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page and "440 customers" in page


@pytest.mark.parametrize(
    "table", [orders(), CASES / "footer_statistics.csv"], ids=["frame", "file"]
)
def test_one_code_path_for_segment_and_the_pipeline(tmp_path, table):
    found = elbowroom.segment(table, **QUICK)
    project = Project(found.to_project(tmp_path / "p"))
    project.shell("dvc", "repro")
    model = json.loads((project.folder / paths.model).read_text("utf-8"))
    assert {"format": 3} | json.loads(to_json(found._run.model)) == model
    opened = elbowroom.load(project.folder)
    assert opened.segments.equals(found.segments) and opened.assignments.equals(found.assignments)
    assert (
        opened.report(tmp_path / "r.html").read_bytes()
        == (project.folder / paths.report).read_bytes()
    )
    assert not list(project.folder.glob("metrics/crosscheck*"))
    project.shell("elbowroom", "pin", "--name", "0=Regulars")
    assert elbowroom.load(project.folder).segments.name[0] == "Regulars"
    project.set(k=2)
    with pytest.raises(elbowroom.UserError, match="dvc repro"):
        elbowroom.load(project.folder)


def test_a_stage_leaves_the_interpreter_alone(project):
    code = (
        "import gc, os, sys; from elbowroom import cli; state = lambda: "
        "(gc.get_threshold(), gc.get_freeze_count(), dict(os.environ)); before = state(); "
        "cli.main(['stage', 'load']); assert state() == before; import pandas, scipy"
    )
    assert "440" in shell(project.folder, sys.executable, "-c", code)

"""Numbers and names across refreshes."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from support import DATA, FEATURES, FIVE, Project, paths, wholesale

from elbowroom.baseline.overlap import match
from elbowroom.errors import UserError

NAMES = {0: "Cafés", 1: "=Grocers", 2: "Fresh buyers", 3: "Chains"}


def names(project):
    return project.csv("segments").set_index("segment").name.dropna().str.lstrip("'").to_dict()


def pin(project, *given, ok=True):
    return project.shell("elbowroom", "pin", *(f"--name={name}" for name in given), ok=ok)


@pytest.mark.slow
def test_a_year_of_refreshes(repository):
    project, table, rng = repository, wholesale(ids=True), np.random.default_rng(0)
    project.use(table, id="Customer").set(elbow={"k_max": 1}).shell("dvc", "repro", "summarise")
    pin(project, *(f"{number}={name}" for number, name in NAMES.items()))
    first = project.set(refresh="refit").assignments().segment
    table["group"] = first.to_numpy()
    project.shell("elbowroom", "score", "customers.csv", "-o", "scored.csv")
    assert project.assignments("scored.csv").name.value_counts()["Cafés"] == 269

    for quarter in range(4):
        leaving = table[table.group < 2].sample(20, random_state=quarter).index
        joining = table[(table.group == 2) & (table.Frozen < 15_000)].sample(
            14, random_state=quarter
        )
        joining = joining.assign(Customer=[f"Q{quarter}-{i}" for i in range(14)])
        table = pd.concat([table.drop(leaving), joining]).sample(
            frac=1, random_state=quarter, ignore_index=True
        )
        table[FEATURES] = (table[FEATURES] * rng.normal(1.02, 0.03, (len(table), 6))).round()
        project.use(table).run()
        assert names(project) == NAMES
        now = project.assignments().segment.to_numpy()
        assert all((now[table.group == group] == group).mean() > 0.7 for group in NAMES)
    sizes = project.csv("segments").set_index("segment")["size"]
    assert sizes[2] > sizes[1]

    assert "out of date" in pin(project, ok=False)
    project.shell("dvc", "repro", "report")
    assert "What changed" in paths.report.read_text("utf-8")
    assert "0 (Cafés)" in project.shell("elbowroom", "moves", "-o", "moves.csv")
    both = pd.concat({"before": first, "after": project.assignments().segment}, axis=1).sort_index()
    assert (
        pd.read_csv("moves.csv", index_col="id").iloc[:, :2].equals(both[both.before != both.after])
    )
    stayed = both.dropna()
    assert project.json("fit")["baseline"]["changed_share"] == pytest.approx(
        (stayed.before != stayed.after).mean(), abs=1e-6
    )


@pytest.mark.slow
def test_pinning_again_drops_no_name_and_reuses_no_number(repository):
    project = repository.set(elbow={"k_max": 1})
    project.shell("dvc", "repro", "summarise")
    pin(project, "0=Cafés")
    pin(project, "4=Outlier")
    assert "no segment 9" in pin(project, "9=x", ok=False)
    assert "row numbers are not identities" in project.shell(
        "elbowroom", "moves", "-o", "m.csv", ok=False
    )
    assert "Segment 4 (Outlier) has merged into" in project.set(k=4).shell(
        "dvc", "repro", "summarise"
    )
    assert "--name 4=" in pin(project, ok=False)
    pin(project, "4=")
    project.set(k=5).run()
    assert names(project) == {0: "Cafés"} and 4 not in project.csv("segments").segment.tolist()

    project.shell("git", "add", "--all")
    tracked = project.shell("git", "ls-files", "data/baseline").split()
    assert sorted(name.rpartition(".")[2] for name in tracked) == ["dvc", "gitkeep", "json"]
    [folder] = [path for path in paths.baseline.iterdir() if path.is_dir()]
    shutil.rmtree(folder)
    with pytest.raises(UserError, match="dvc pull"):
        project.run("fit")


@pytest.fixture
def pinned(project):
    shutil.copytree(DATA / "format-1", paths.baseline)
    return project.use(wholesale(ids=True), id="Customer").set(elbow={"k_max": 1})


@pytest.mark.parametrize(
    "changes",
    [
        {"k": 6},
        {"standardise": {"transform": "log1p"}, "k": 2},
        {"data": {"features": FEATURES[:5], "id": None}},
        {"data": {"features": FEATURES[::-1]}},
    ],
)
def test_names_follow_their_groups_when_parameters_change(pinned, changes):
    before = pinned.run().assignments().segment.to_numpy()
    after = pinned.set(**changes).run().assignments().segment.to_numpy()
    assert names(pinned) == {0: "Cafés"}
    for number in set(after):
        overlap = ((before == number) & (after == number)).sum() / (
            (before == number) | (after == number)
        ).sum()
        assert overlap >= 0.5 or number >= 5


def test_renamed_columns_are_compared_by_ids_or_not_at_all(pinned, capsys):
    table = wholesale(ids=True).add_suffix(" 2027")
    pinned.use(
        table, features=[f"{name} 2027" for name in FEATURES], describe=[], id="Customer 2027"
    ).run()
    assert names(pinned) == {0: "Cafés"}
    pinned.set(data={"id": None}).run(*FIVE, "advise", "evaluate", "report")
    assert pinned.csv("segments").name.isna().all() and pinned.csv("segments").segment.min() == 5
    assert "No comparison" in capsys.readouterr().out


def test_a_change_of_unit_hands_no_name_to_another_group(pinned):
    table = wholesale(ids=True)
    table[FEATURES] *= 100
    assert pinned.use(table).set(refresh="refit").run().json("fit")["baseline"] == {
        "changed_share": 0,
        "refit_gain": 0,
        "new": 0,
        "vanished": 0,
    }
    assert pinned.set(data={"id": None}).run().csv("segments").segment.min() == 5


def test_other_ids_that_overlap_by_chance_are_not_identities(pinned):
    table = wholesale(ids=True)
    pinned.use(
        table.assign(Account=table.Customer.sample(frac=1, random_state=0).to_numpy()), id="Account"
    )
    assert pinned.run().json("fit")["baseline"]["changed_share"] == 0


@pytest.mark.slow
def test_a_clone_pulls_the_baseline(repository, tmp_path):
    project = repository.set(elbow={"k_max": 1})
    project.shell("dvc", "repro", "summarise")
    pin(project, "0=Cafés")
    project.shell("dvc", "remote", "add", "--default", "storage", tmp_path / "storage")
    project.shell(
        "bash", "-euc", "dvc push; git add --all; git commit -m pin; git clone . ../clone"
    )
    clone = Project(tmp_path / "clone")
    assert "data/baseline/pin-" in clone.shell("dvc", "repro", "summarise", ok=False)
    clone.shell("bash", "-euc", "dvc pull --allow-missing; dvc repro summarise")
    assert names(clone) == {0: "Cafés"}


def test_matching_is_one_to_one_and_needs_half():
    assert match([np.array([[5, 5, 0], [0, 0, 9]])]) in ({0: 0, 2: 1}, {1: 0, 2: 1})
    assert match([np.array([[4, 3, 3]])]) == {}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "newer"),
        ({"names": 3}, "damaged"),
        ({"next_number": 4}, "damaged"),
        ({"list_digest": "0"}, "dvc pull"),
        ({"pin": "../x"}, "damaged"),
    ],
)
def test_damaged_baseline(pinned, change, message):
    index = paths.baseline / "baseline.json"
    index.write_text(json.dumps(json.loads(index.read_bytes()) | change))
    with pytest.raises(UserError, match=message):
        pinned.run()

"""Projects that versions 0.1.0 and 0.2.0 made and pinned, before and after `elbowroom upgrade`."""

import shutil

import pandas as pd
import pytest
from support import DATA, Project, paths

import elbowroom
from elbowroom.pipeline.modelling import compare
from elbowroom.project import baseline, params
from elbowroom.project.paths import Project as Paths
from elbowroom.project.stages import Saved

MADE = [f"{version}/{rows}" for version in ("0.1.0", "0.2.0") for rows in ("customers", "lines")]


@pytest.fixture(params=MADE)
def old(request, tmp_path):
    """As it was left, but for git's own files."""
    shutil.unpack_archive(DATA / f"projects-{request.param}.tar.xz", tmp_path / "p", filter="data")
    project = Project(tmp_path / "p")
    project.shell("bash", "-euc", "git init; git add --all; git commit -m 'As it was'")
    project.scored = (DATA / f"projects-{request.param}-scored.csv").read_bytes()
    return project


def score(project):
    said = project.shell("elbowroom", "score", "data/raw/input.csv", "-o", "out.csv")
    assert (project.folder / "out.csv").read_bytes() == project.scored
    return said


@pytest.mark.slow
def test_scores_segments_and_names_survive(old):
    assert "elbowroom upgrade" in score(old)
    assert "elbowroom upgrade" in old.shell("elbowroom", "stage", "load", ok=False)
    index = (old.folder / "data/baseline/baseline.json").read_bytes()
    before = (old.folder / "params.yaml").read_text().splitlines()

    old.shell("elbowroom", "upgrade")
    assert "upgrade" not in score(old)
    after = (old.folder / "params.yaml").read_text().splitlines()
    assert {" ".join(line.split()) for line in before} <= {" ".join(line.split()) for line in after}
    assert "stopped buying" not in old.shell("dvc", "repro")
    assert (old.folder / "data/baseline/baseline.json").read_bytes() == index
    was, now = pd.read_csv(old.folder / "out.csv"), pd.read_csv(old.folder / paths.assignments)
    assert now.iloc[:, :3].equals(was.iloc[:, :3]) and "Cafés" in set(now.name)
    assert "crosscheck" not in (old.folder / "dvc.lock").read_text()
    assert "input.csv\n" not in old.shell("git", "status", "--porcelain", "-uall")


@pytest.mark.parametrize("old", ["0.1.0/customers"], indirect=True)
def test_own_additions_stay_and_uncommitted_ones_stop_it(old):
    additions = {
        "dvc.yaml": "  send:\n    cmd: echo sent\n",
        ".gitignore": "secrets/\n",
        "requirements.txt": "dvc-s3==3.2.0\n",
    }
    for name, text in additions.items():
        with (old.folder / name).open("a") as file:
            file.write(text)
    said = old.shell("elbowroom", "upgrade", ok=False)
    assert all(name in said for name in additions)
    assert len(old.shell("git", "status", "--porcelain").splitlines()) == len(additions)
    old.shell("git", "commit", "--all", "-m", "Ours")
    old.shell("elbowroom", "upgrade")
    for name, text in additions.items():
        assert text in (old.folder / name).read_text()
    assert f"elbowroom=={elbowroom.__version__}\n" in (old.folder / "requirements.txt").read_text()
    old.shell("git", "commit", "--all", "-m", "Upgrade")
    old.shell("elbowroom", "upgrade")
    assert old.shell("git", "status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.parametrize("old", ["0.1.0/lines"], indirect=True)
def test_a_refund_is_still_a_visit_for_the_old_baseline(old):
    """Else the new way of counting would show as a change in the customers' behaviour."""
    assert "a refund is no visit" in old.shell("elbowroom", "upgrade")
    old.set(refresh="refit").shell("dvc", "repro", "load")
    project = Paths(old.folder)
    data, pinned = params.read(project.params).data, baseline.current(project)
    with project.workspace("test") as work:
        found = compare(pinned, Saved(project).dataset, data, 1, project.labels, work)
        assert found._own_columns() is None

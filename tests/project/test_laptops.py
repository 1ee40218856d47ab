"""What differs between a laptop and CI, imitated: the system, the locale, the CPU and Python."""

import shutil
import sys
from argparse import Namespace
from importlib.metadata import Distribution
from pathlib import Path, PurePath
from types import SimpleNamespace

import dvc.utils.serialize
import pytest
from dvc.repo import Repo
from support import CASES, OTHER_CPU, ROOT, Project, paths, shell, wholesale

from elbowroom.pipeline.steps import STAGES
from elbowroom.project import requirements, scaffold
from elbowroom.project.commands import pin, upgrade


def under_python(monkeypatch, minor):
    version = SimpleNamespace(major=3, minor=minor)
    monkeypatch.setattr(scaffold, "sys", SimpleNamespace(version_info=version))


def test_the_workflow_has_the_python_that_made_the_pins(repository, monkeypatch):
    workflow = Path(scaffold.WORKFLOW)
    assert f'python-version: "3.{sys.version_info.minor}"' in workflow.read_text()
    workflow.write_text(workflow.read_text() + "# our own\n")
    repository.shell("git", "commit", "-am", "Change the workflow")
    under_python(monkeypatch, 99)
    upgrade.run(Namespace())
    assert 'python-version: "3.99"' in workflow.read_text() and "# our own" in workflow.read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_both_workflows_pass_actionlint(repository):
    repository.shell("actionlint", scaffold.WORKFLOW, ROOT / ".github/workflows/ci.yml")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.parquet"])
def test_no_backslash_reaches_a_result(project, monkeypatch, name):
    project.use(wholesale(), f"data/raw/{name}").set(k=2, elbow={"k_max": 2})
    monkeypatch.setattr(PurePath, "__format__", lambda path, _: str(path).replace("/", "\\"))
    project.run(*(stage for stage in list(STAGES) if stage != "crosscheck"))
    written = [*paths.interim.rglob("*.json"), paths.model, paths.report]
    assert not [file for file in written if "raw\\" in file.read_text("utf-8")]
    assert f"data/raw/{name}" in paths.report.read_text("utf-8")


def test_trackers_are_hashed_as_git_stores_them(repository, monkeypatch):
    def as_on_windows(path, data, dump=dvc.utils.serialize.dump_yaml):
        dump(path, data)
        Path(path).write_bytes(Path(path).read_bytes().replace(b"\n", b"\r\n"))

    tracker, first = paths.raw / "other.csv.dvc", list(STAGES)[:4]
    as_on_windows(tracker, {"outs": [{"md5": "0" * 32, "hash": "md5", "path": "other.csv"}]})
    repository.set(k=2, elbow={"k_max": 1}).run(*first)
    with Repo() as repo:
        for stage in first:
            repo.commit(stage, force=True)
    monkeypatch.setattr(dvc.utils.serialize, "dump_yaml", as_on_windows)
    pin.run(Namespace(name=[]))
    [pinned] = paths.baseline.glob("*.dvc")
    assert b"\r" not in pinned.read_bytes() + tracker.read_bytes()


def test_a_file_that_ci_would_lack_is_named(project, capsys):
    for name in "old.csv", "~$wholesale.xlsx", ".DS_Store":
        (paths.raw / name).touch()
    project.run("load")
    [said] = [line for line in capsys.readouterr().out.splitlines() if "no input" in line]
    assert "data/raw/old.csv" in said


def test_a_locale_that_is_not_utf8(tmp_path):
    names = {"Milk": "Getränke", "Fresh": "売上"}
    wholesale(ids=True).head(60).rename(columns=names).to_csv(tmp_path / "t.csv", index=False)
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shell(tmp_path, "elbowroom", "init", "p", "--data", "t.csv", **plain)
    project = Project(tmp_path / "p")
    project.shell("dvc", "repro", **plain)
    assert {"mean_Getränke", "mean_売上"} < set(project.csv("segments"))


@pytest.mark.parametrize(
    ("case", "features"),
    [("counts", ["Orders", "Returns", "Visits"]), ("net_vat_gross", ["Net", "VAT", "Gross"])],
)
def test_ties_fall_alike_on_another_cpu(project, case, features):
    project.use((CASES / f"{case}.csv").read_bytes(), features=features, describe=[])
    script = (
        f"from elbowroom import cli\nfor s in {list(STAGES)}: assert not cli.main(['stage', s])"
    )
    before = project.run(*list(STAGES)).results(), paths.report.read_bytes()
    project.shell(sys.executable, "-c", script, **OTHER_CPU)
    assert (project.results(), paths.report.read_bytes()) == before


def test_a_git_url_on_this_machine_gets_a_host(tmp_path, monkeypatch):
    """The pip that comes with Python 3.11 refuses one without."""
    origin = '{"url": "file:///srv/elbowroom", "vcs_info": {"vcs": "git", "commit_id": "abc"}}'
    (tmp_path / "direct_url.json").write_text(origin)
    monkeypatch.setattr("importlib.metadata.distribution", lambda _: Distribution.at(tmp_path))
    assert requirements._origin(tmp_path) == "elbowroom @ git+file://localhost/srv/elbowroom@abc"

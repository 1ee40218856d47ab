"""The pipeline under DVC itself."""

import json
import re
import shutil
import sys
from itertools import chain

import pytest
import yaml
from ruamel.yaml import YAML
from support import ROOT, Project, paths, shell

from elbowroom.pipeline.steps import STAGES
from elbowroom.project.paths import Project as Paths
from elbowroom.project.scaffold import GENERATED, render
from elbowroom.project.stages import Saved


def rerun(output):
    return re.findall(r"Running stage '(\w+)'", output)


@pytest.fixture
def clone(tmp_path):
    """This repository as it stands, with CRLF checkouts asked for, cut to a short curve."""
    folder = tmp_path / "a clone"
    for name in ["src", "data/raw", "data/baseline", ".ci"]:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / ".dvc").mkdir()
    own = "requirements.txt", ".dvc/.gitignore"
    for name in *(set(GENERATED) - {".github/workflows/regenerate.yml"}), ".dvc/config", *own:
        shutil.copy(ROOT / name, folder / name)
    (folder / "params.yaml").write_text(render("params.yaml.j2"))
    project = Project(folder).set(elbow={"k_max": 5})
    project.shell("git", "init")
    return project


def commit(project):
    project.shell("git", "add", "--all")
    project.shell("git", "commit", "--message", "results")


@pytest.mark.slow
def test_experiments_rerun_and_show_only_what_changed(clone):
    assert rerun(clone.shell("dvc", "repro", "summarise")) == list(STAGES)[:5]
    commit(clone)

    def changed():
        difference = json.loads(clone.shell("dvc", "metrics", "diff", "--json").splitlines()[0])
        return {key for file in difference.values() for key in file}

    assert rerun(clone.shell("dvc", "exp", "run", "summarise", "-S", "seed=20")) == ["elbow", "fit"]
    assert changed() and changed() <= {"starts.best_sse", "starts.worst_sse"}
    clone.shell("git", "reset", "--hard")
    assert rerun(clone.shell("dvc", "exp", "run", "summarise", "-S", "k=4")) == ["fit", "summarise"]
    assert {"sse", "segments", "largest"} <= changed() and "sse.k4" not in changed()

    stage = clone.folder / "src/elbowroom/project/outputs.py"
    stage.write_text(stage.read_text().replace('"largest"', '"biggest"'))
    clone.shell("dvc", "exp", "run", "summarise", "--temp", "--name", "own-code", "-S", "n_init=3")
    assert "biggest" in clone.shell("dvc", "metrics", "diff", "HEAD", "own-code")


@pytest.mark.slow
def test_regeneration_check_passes_on_a_clone_and_can_fail(clone, tmp_path):
    clone.shell("dvc", "repro")
    commit(clone)
    shell(tmp_path, "git", "clone", "--config", "core.autocrlf=true", clone.folder, "frésh")
    fresh = Project(tmp_path / "frésh")
    fresh.shell("bash", ".ci/regenerate")
    metric = fresh.folder / "metrics/fit.json"
    metric.write_text(metric.read_text().replace("1058", "1000"))
    fresh.shell("dvc", "commit", "--force")
    commit(fresh)
    assert "M metrics/fit.json" in fresh.shell("bash", ".ci/regenerate", ok=False)


def declared_files(names):
    files = {"source": ["${data.path}", "data/raw"], "digest": ["${data.path}"]}
    named = [
        getattr(paths, name).as_posix()
        for name in names
        if hasattr(Paths(ROOT), name) and name != "workspace"
    ]
    return {*named, *(file for name in names for file in files.get(name, []))}


@pytest.mark.parametrize("name", STAGES)
def test_dvc_yaml_says_what_the_steps_declare(name):
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
    stage, steps = stages[name], STAGES[name]
    assert list(stages) == list(STAGES) and stage["cmd"] == f"python stage.py {name}"
    assert set(stage["params"]) == {key for step in steps for key in step.reads}
    # With a baseline, `fit` may read the file again as the pinned model did.
    also = {"stage.py", "requirements.txt", "src/elbowroom", *(["${data.path}"] * (name == "fit"))}
    assert set(stage["deps"]) == also | declared_files([n for step in steps for n in step.takes])
    assert set(stage.get("outs", [])) >= declared_files([n for step in steps for n in step.gives])


def test_a_step_reads_only_the_parameters_that_it_declares(project):
    project.set(elbow={"k_max": 2}, k=2)
    results = Saved(paths)
    config = results.config
    with paths.workspace("test") as results.work:
        assert results.source and results.digest  # opened while all parameters are there
        for step in chain(*STAGES.values()):
            sections = {key.partition(".")[0] for key in step.reads}
            allowed = {section: getattr(config, section) for section in sections}
            if sections >= {"seed", "n_init", "search"}:
                allowed["settings"] = config.settings
            results.config = type("Declared", (), allowed)
            step.run(results)
    assert results.run.model.k == 2


def test_this_repository_is_made_from_the_template():
    for name in "dvc.yaml", ".gitignore", ".gitattributes", ".dvcignore", ".ci/regenerate":
        assert (ROOT / name).read_text() == render(GENERATED[name], example=True, own_code=True)
    keys = r"(?m)^ *\w+:"  # the values may be an experiment's
    own = (ROOT / "params.yaml").read_text()
    assert re.findall(keys, own) == re.findall(keys, render("params.yaml.j2"))
    assert (ROOT / "data/raw/wholesale.csv").read_text() == render("wholesale.csv")


def test_a_project_runs_only_with_its_pinned_version(repository):
    pins = repository.folder / "requirements.txt"
    pins.write_text(re.sub("elbowroom==.*", "elbowroom==0.0.1", pins.read_text()))
    assert "pins another version" in repository.shell("dvc", "repro", ok=False)
    assert "Activate" in repository.shell(sys.executable, "-S", "stage.py", "load", ok=False)


@pytest.mark.slow
def test_the_workflow_shows_the_metrics_and_the_segments(repository):
    repository.set(elbow={"k_max": 1}).shell("dvc", "repro", "summarise")
    repository.shell("bash", "-euc", "git add --all; git commit -m five; git tag base")
    repository.set(k=4).shell("dvc", "repro", "summarise")
    workflow = YAML(typ="safe").load(repository.folder / ".github/workflows/regenerate.yml")
    script = workflow["jobs"]["regenerate"]["steps"][-1]["run"]
    repository.shell("bash", "-euc", script, BASE="base", GITHUB_STEP_SUMMARY="summary")
    metrics, table = (repository.folder / "summary").read_text("utf-8").split("## Segments\n\n")
    assert re.search(r"\| segments +\| 5 +\| 4 +\|", metrics)
    sizes = [int(line.split()[1]) for line in table.splitlines()[2:]]
    assert sizes == repository.csv("segments")["size"].tolist()
    assert all(line.startswith("    ") for line in table.splitlines())

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, Project, shell

from elbowroom.project.scaffold import render

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for variable in "ELBOWROOM_SCHEDULER", "CI":
    os.environ.pop(variable, None)
for role in "AUTHOR", "COMMITTER":
    os.environ[f"GIT_{role}_NAME"], os.environ[f"GIT_{role}_EMAIL"] = "test", "test@example.org"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder without git or DVC, whose stages run in this process."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/raw").mkdir(parents=True)
    shutil.copy(ROOT / "data/raw/wholesale.csv", tmp_path / "data/raw")
    (tmp_path / "params.yaml").write_text(render("params.yaml.j2"))
    return Project(tmp_path)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """What `elbowroom init` makes, on the example."""
    folder = tmp_path / "my projéct [1]"
    shell(tmp_path, "elbowroom", "init", folder)
    monkeypatch.chdir(folder)
    return Project(folder)

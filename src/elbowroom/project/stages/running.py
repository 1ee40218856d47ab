"""Running a stage by its name."""

from importlib import import_module
from pathlib import Path

from elbowroom.project import params, version
from elbowroom.project.paths import Project


def run_stage(name: str, root: Path) -> None:
    project = Project(root)
    config = params.read(project.params)
    version.require_current(project)
    with project.workspace(name) as work:
        import_module(f"elbowroom.project.stages.{name}").run(config, project, work)

"""Write the report."""

from elbowroom.config import Config
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_run
from elbowroom.report.page import render
from elbowroom.storage import write_text


def run(config: Config, project: Project, work: Workspace) -> None:
    write_text(project.report, render(open_run(project)))
    print(f"Open {project.relative(project.report)} for the report.")

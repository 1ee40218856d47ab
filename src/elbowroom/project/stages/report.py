"""Write the report."""

from elbowroom.config import Config
from elbowroom.evidence.remedy import remedy
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_run
from elbowroom.report.page import render
from elbowroom.storage import write_text


def run(config: Config, project: Project, work: Workspace) -> None:
    found = open_run(project)
    write_text(project.report, render(found))
    print(f"This run has k = {config.k}. {found.advice}")
    if better := remedy(found.advice, found.evidence.quality):
        print(f"{better.text}\n  {better.remedy}")
    print(f"Open {project.relative(project.report)} for the report.")

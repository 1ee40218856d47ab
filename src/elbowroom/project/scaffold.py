"""Making a new project from the template."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from msgspec.structs import replace

from elbowroom import __version__
from elbowroom.config import Config, Join
from elbowroom.errors import UserError
from elbowroom.overrides import Overrides
from elbowroom.project import params, repository, requirements
from elbowroom.project.paths import Project
from elbowroom.storage import clear_leftovers, remove, temporary, write_text

TEMPLATE = Path(__file__).with_name("template")
WORKFLOW = ".github/workflows/regenerate.yml"
# Each of a project's files, and its template. `upgrade` rewrites the generated ones.
GENERATED = {
    "dvc.yaml": "dvc.yaml.j2",
    "stage.py": "stage.py.j2",
    ".gitignore": "gitignore.j2",
    ".gitattributes": "gitattributes",
    ".dvcignore": "dvcignore",
    ".ci/regenerate": "regenerate",
    WORKFLOW: "regenerate.yml.j2",
}
SEEDED = {"README.md": "README.md", ".dvc/config": "dvc-config", ".dvc/.gitignore": "dvc-gitignore"}
EXAMPLE = {"data/raw/wholesale.csv": "wholesale.csv", "data/raw/README.md": "wholesale.md"}


def render(template: str, example: bool = False, own_code: bool = False) -> str:
    """Render the template.

    `example` is a project on the Wholesale table, and `own_code` one with elbowroom's source.
    """
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    values = {"example": example, "own_code": own_code, "version": __version__}
    # The pins may not install under another Python.
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return environment.get_template(template).render(values, python=python)


@contextmanager
def new_folder(given: Path, data: object, example: bool = False) -> Iterator[Project]:
    """Make a project with the default parameters out of sight, and move it in once it is whole."""
    folder = given.resolve()
    clear_leftovers(draft := folder / "project")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{given} exists and is not empty. Name a new folder.")
    if isinstance(data, Path) and folder.is_relative_to(data.resolve()):
        raise UserError(f"{given} is inside the data. Name a folder elsewhere.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with temporary(draft) as root:
            root.mkdir()
            project = Project(root)
            lay_out(project, example)
            yield project
            for path in sorted(root.iterdir(), key=project.pipeline.__eq__):  # dvc.yaml last
                path.rename(folder / path.name)
    except BaseException:
        for path in made[-1:] or folder.iterdir():
            remove(path)
        raise


def copy_input(file: Path, project: Project) -> Path:
    if file.parent == project.raw:
        return file
    # DVC reads ${…} in a path as a parameter, and git reads some signs as patterns.
    signs = (sign for sign in file.resolve().name if sign.isprintable())
    name = "".join("_" if sign in '${}[]*?\\"' else sign for sign in signs)
    copy = project.raw / Path(name).with_suffix(file.suffix)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if copy.exists():
        raise UserError(f"Two of the tables are called {name}. Rename one.")
    if file.is_dir():
        shutil.copytree(file, copy)
    else:
        shutil.copyfile(file, copy)
    return copy


def copy_sides(sides: list[Join], project: Project) -> list[Join]:
    return [replace(j, path=project.relative(copy_input(Path(j.path), project))) for j in sides]


def lay_out(project: Project, example: bool) -> None:
    """Write all but the user's data and parameters, in a new git repository."""
    for name, template in (GENERATED | SEEDED | (EXAMPLE if example else {})).items():
        write_text(project.root / name, render(template, example))
    write_text(project.root / "requirements.txt", requirements.text(project.root))
    write_text(project.params, render("params.yaml.j2"))
    write_text(project.baseline / ".gitkeep", "")
    repository.run(project, "git", "init", "--quiet")


def finish(project: Project, config: Config) -> None:
    """Write the parameters and make the first commit."""
    params.write(project.params, config, render("params.yaml.j2"))
    repository.first_commit(project, config.data.inputs)


def finish_example(project: Project, given: Overrides) -> None:
    """The example's table is public, and goes in git."""
    if given.values:
        config = given.applied(params.read(project.params))
        config.data.check()
        params.write(project.params, config, render("params.yaml.j2"))
    repository.first_commit(project, [])

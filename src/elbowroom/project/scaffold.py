"""A new project's files, made from this repository's own."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from elbowroom import __version__
from elbowroom.project import paths
from elbowroom.errors import UserError
from elbowroom.storage import write_text

PACKAGE = Path(__file__).parents[1]
# A wheel carries copies (see pyproject.toml); a checkout has the originals.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").exists() else PACKAGE.parents[1]
SHARED = [
    "dvc.yaml",
    "stage.py",
    ".gitignore",
    ".gitattributes",
    ".dvcignore",
    ".dvc/config",
    ".ci/regenerate",
]
EXAMPLE = ["data/raw/wholesale.csv", "data/raw/README.md"]
OWN = {"project-readme.md": "README.md", "project-workflow.yml": ".github/workflows/regenerate.yml"}


def _inline(value: Any) -> Any:
    """On one line, where the key's comment can stay beside it."""
    if not isinstance(value, list | dict):
        return value
    inline = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
    inline.fa.set_flow_style()
    return inline


def write_params(folder: Path, data: dict[str, Any]) -> Any:
    yaml = YAML()
    yaml.width = 10**6
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    settings = yaml.load(TEMPLATE / "params.yaml")
    settings["data"].update({key: _inline(value) for key, value in data.items()})
    yaml.dump(settings, folder / "params.yaml")
    return YAML(typ="safe").load(folder / "params.yaml")


def _origin(folder: Path) -> str:
    """Where pip can get this very elbowroom. Its bare name would fetch a stranger's package."""
    origin = json.loads(metadata.distribution("elbowroom").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if "vcs_info" in origin:
        return f"elbowroom @ {origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    wheel = Path(url2pathname(urlparse(url).path))
    if url.startswith("file:") and wheel.suffix == ".whl" and wheel.exists():
        (folder / "vendor").mkdir()
        shutil.copyfile(wheel, folder / "vendor" / wheel.name)
        return f"./vendor/{wheel.name}"
    return f"elbowroom @ {url or 'file:///path/to/elbowroom'}"


def _requirements(folder: Path) -> str:
    needs = [need for need in metadata.requires("elbowroom") or [] if "extra ==" not in need]
    names = [re.split(r"[<>=;\s]", need)[0] for need in needs]
    lines = [
        "# Where elbowroom comes from. For CI this must be a git URL, or a wheel in this "
        "repository.",
        _origin(folder),
        "# The versions that made the results. Changing one reruns every stage.",
        f"elbowroom=={__version__}",
        *(f"{name}=={metadata.version(name)}" for name in names),
    ]
    return "\n".join(lines) + "\n"


def write_files(folder: Path, example: bool) -> None:
    for name in SHARED + EXAMPLE * example:
        text = (TEMPLATE / name).read_text("utf-8")
        if name == "dvc.yaml":
            text = text.replace("      - src/elbowroom\n", "")
        if name == ".gitignore":
            text = text.partition("\n# Only for elbowroom's own")[0]
            text = text if example else re.sub(r"!/data/raw/.*\n", "", text)
        write_text(folder / name, text)
    for source, name in OWN.items():
        write_text(folder / name, Path(__file__).with_name(source).read_text("utf-8"))
    write_text(folder / "requirements.txt", _requirements(folder))
    write_text(folder / paths.BASELINE / ".gitkeep", "")
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")


def _run(folder: Path, *command: str, check: bool = True) -> bool:
    # Inside a git hook, these would point git at another repository.
    environment = {
        k: v
        for k, v in os.environ.items()
        if k not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
    }
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if check and done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
    return not done.returncode


def start_tracking(folder: Path, data: str | None) -> None:
    """The user's file goes to DVC and the rest to git, where experiments need a first commit."""
    if not shutil.which("git"):
        raise UserError("git is not installed, and DVC needs it. Install git and run this again.")
    _run(folder, "git", "init", "--quiet")
    if data:
        _run(folder, sys.executable, "-m", "dvc", "add", data)
    _run(folder, "git", "add", "--all")
    known = _run(folder, "git", "var", "GIT_COMMITTER_IDENT", check=False)
    author = [] if known else ["-c", "user.name=elbowroom init", "-c", "user.email="]
    _run(folder, "git", *author, "commit", "--quiet", "--message", "Start the segmentation project")

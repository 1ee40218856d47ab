"""A project's requirements.txt: where elbowroom comes from, and the versions behind its results."""

import json
import re
import shutil
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from elbowroom import __version__
from elbowroom.storage import write_text

SOURCE = (
    "# Where elbowroom comes from. For CI this must be a git URL, or a wheel in this repository."
)
VERSIONS = "# The versions that made the results. Changing one reruns every stage."


def _origin(root: Path) -> str:
    """Say where pip can get this very elbowroom. Its bare name would fetch a stranger's package."""
    origin = json.loads(metadata.distribution("elbowroom").read_text("direct_url.json") or "{}")
    url = origin.get("url", "")
    if "vcs_info" in origin:
        url = url.replace("file:///", "file://localhost/")  # pip before 24 wants a host
        return f"elbowroom @ {origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"
    wheel = Path(url2pathname(urlparse(url).path))
    if url.startswith("file:") and wheel.suffix == ".whl" and wheel.exists():
        copy = root / "vendor" / wheel.name
        if copy.resolve() != wheel.resolve():
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(wheel, copy)
        return f"./vendor/{wheel.name}"
    return f"elbowroom @ {url or 'file:///path/to/elbowroom'}"


def _package(line: str) -> str:
    name = re.split(r"[<>=!~;@\[\s]", line.strip())[0]
    return (
        "elbowroom" if name.startswith("./vendor/elbowroom-") else re.sub("[_.]", "-", name.lower())
    )


def text(root: Path, before: str = "") -> str:
    """Lines of `before` that name other packages, such as a DVC plug-in, stay."""
    needs = [need for need in metadata.requires("elbowroom") or [] if "extra ==" not in need]
    names = [_package(need) for need in needs]
    lines = [SOURCE, _origin(root), VERSIONS, f"elbowroom=={__version__}"]
    lines += [f"{name}=={metadata.version(name)}" for name in names]
    own = [line for line in before.splitlines() if line not in (SOURCE, VERSIONS)]
    lines += [line for line in own if _package(line) not in ("elbowroom", *names)]
    return "\n".join(lines) + "\n"


def add(root: Path, packages: list[str]) -> None:
    """Pin further packages at their installed versions."""
    path = root / "requirements.txt"
    pins = "".join(f"{name}=={metadata.version(name)}\n" for name in packages)
    write_text(path, path.read_text("utf-8") + pins)

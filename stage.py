"""Runs a stage of dvc.yaml with this checkout's own code."""

import sys
from importlib.util import find_spec
from pathlib import Path

OWN = Path(__file__).parent / "src" / "elbowroom"


def code(package: Path) -> dict[Path, bytes]:
    files = [*package.rglob("*.py"), *package.glob("report/templates/*")]
    return {file.relative_to(package): file.read_bytes() for file in files}


def main() -> int | str:
    spec = find_spec("elbowroom")
    installed = Path(spec.origin).parent if spec and spec.origin else None
    if not find_spec("numba") or not installed:
        return (
            f"elbowroom is not installed for {sys.executable}. Activate the environment that has "
            "it, or run: pip install -r requirements.txt"
        )
    # An experiment's copy of the code must win, unless it equals the installed and compiled one.
    if installed != OWN and code(installed) != code(OWN):
        sys.path.insert(0, str(OWN.parent))

    from elbowroom import process

    return process.main(["stage", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())

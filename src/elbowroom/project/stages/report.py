"""Write the report."""

import json
from pathlib import Path

from elbowroom.project import paths
from elbowroom.config import Config
from elbowroom.storage import digest, read_json, write_text
from elbowroom.read import parquet_files
from elbowroom.records import to_plain
from elbowroom.report.facts import Facts
from elbowroom.report.page import render
from elbowroom.model.model import Model
from elbowroom.project.stages import inputs


def _parameters(params: Config) -> dict[str, str]:
    values: dict[str, object] = {}
    for key, value in to_plain(params).items():
        section = value if isinstance(value, dict) else {"": value}
        values |= {f"{key}.{inner}".rstrip("."): each for inner, each in section.items()}
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
        if value not in (None, []) and name not in ("data.path", "data.public")
    }


def run(params: Config) -> None:
    facts = Facts(inputs.customers(), Model.open(paths.MODEL), read_json(paths.EVIDENCE))
    about = {
        "fit": read_json(paths.METRICS / "fit.json"),
        "suggested": read_json(paths.METRICS / "elbow.json")["suggested_k"],
        "changes": read_json(paths.CHANGES),
        "digest": digest(parquet_files(Path(params.data.path))),
        "parameters": _parameters(params),
    }
    write_text(paths.REPORT, render(facts, params, about))
    print(f"Open {paths.REPORT} for the report.")

"""Write the report."""

import json
from dataclasses import asdict
from pathlib import Path

from elbowroom import paths
from elbowroom.outputs import digest, read_json, write_text
from elbowroom.params import Params
from elbowroom.read import parquet_files
from elbowroom.report.facts import Facts
from elbowroom.report.page import render
from elbowroom.segments.model import Model
from elbowroom.stages import inputs


def _parameters(params: Params) -> dict[str, str]:
    search = asdict(params.search)
    values = {"k": params.k, "seed": search.pop("seed"), "n_init": search.pop("n_init")}
    values |= {
        f"data.{key}": value
        for key, value in asdict(params.data).items()
        if key != "path" and value is not None
    }
    values |= {"standardise.transform": params.transform, "standardise.set_aside": params.set_aside}
    values |= {f"search.{key}": value for key, value in search.items()} | {
        "elbow.k_max": params.k_max
    }
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
    }


def run(params: Params) -> None:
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

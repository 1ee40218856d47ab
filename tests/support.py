"""Tables and projects that the tests share."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__
from ruamel.yaml import YAML

from elbowroom.config import Data
from elbowroom.infer.proposal import OpenQuestion
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import start
from elbowroom.pipeline.start import load_with_missing_policy
from elbowroom.pipeline.steps import STAGES
from elbowroom.project.paths import Project as Paths
from elbowroom.project.stages import Saved, run_stage
from elbowroom.records import to_plain

paths = Paths(Path())
ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/fixtures"
CASES = DATA / "cases"
OUTSIDE = ROOT.parent / "shared"
FEATURES = ["Fresh", "Milk", "Grocery", "Frozen", "Detergents_Paper", "Delicassen"]
NOTHING = Overrides()
FIVE = list(STAGES)[:5]
OTHER_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
    "OPENBLAS_CORETYPE": "Nehalem",
}

needs_outside_files = pytest.mark.skipif(
    not OUTSIDE.exists(), reason="needs files that may not be redistributed"
)


def wholesale(ids=False):
    table = pd.read_csv(ROOT / "data/raw/wholesale.csv")
    return table.assign(Customer=[f"C{i:04}" for i in range(len(table))]) if ids else table


def scaled(values):
    values = np.asarray(values, float)
    return (values - values.mean(axis=0)) / values.std(axis=0)


def spending(n, d=6, seed=0):
    rng = np.random.default_rng(seed)
    levels = np.random.default_rng(d).normal(7, 0.8, (5, d))
    return np.exp(levels[rng.integers(5, size=n)] + rng.normal(0, 0.6, (n, d))).round(2)


def spenders(n, seed=0):
    table = pd.DataFrame(spending(n, seed=seed), columns=FEATURES)
    return table.assign(Customer=[f"C{i}" for i in range(n)], Channel=np.arange(n) % 2, Region=1)


def shell(folder, *command, ok=True, **environment):
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=280,
    )
    output = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, output
    assert "Traceback" not in output, output
    return output


class Project:
    def __init__(self, folder):
        self.folder = folder

    def params(self):
        return YAML(typ="safe").load(self.folder / "params.yaml")

    def set(self, **changes):
        """Change parameters; a dict updates its section."""
        yaml = YAML(typ="safe")
        values = yaml.load(self.folder / "params.yaml")
        for key, value in changes.items():
            values[key] = values[key] | value if isinstance(value, dict) else value
        yaml.dump(values, self.folder / "params.yaml")
        return self

    def use(self, content, name="customers.csv", **data):
        """Take a frame, text or bytes as the input."""
        path = self.folder / name
        if isinstance(content, pd.DataFrame):
            write = {
                ".csv": content.to_csv,
                ".xlsx": content.to_excel,
                ".parquet": content.to_parquet,
            }
            write[path.suffix](path, index=False)
        elif content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.set(data={"path": name, "value": []} | data)

    def run(self, *names):
        for name in names or FIVE:
            run_stage(name, Path())
        return self

    def load(self, content, name="customers.csv", **data):
        """The loaded table as a frame, indexed by id."""
        self.use(content, name, **{"describe": []} | data).run("load")
        self.customers = customers = Saved(paths).dataset
        ids = [id_ for part in customers.parts for id_ in part.ids().to_pylist()]
        return pd.DataFrame(
            np.vstack([part.values() for part in customers.parts]), ids, customers.features
        )

    def adopt(self, content, name="customers.csv", given=NOTHING):
        """The table as it is loaded with the parameters that `init` settles on."""
        if isinstance(content, Path):
            content, name = None, str(content)
        self.use(content, name)
        with tempfile.TemporaryDirectory() as scratch:
            work = Workspace(Path(scratch))
            file = start.open_file(Data(name), given, work)
            config, self.proposal = file.settled(given, work)
            self.data = load_with_missing_policy(file.source, config, given, work).config.data
        return self.load(None, name, **to_plain(self.data))

    def answer(self, content, *results, name="customers.csv"):
        """As `adopt`, where `init` asks once for each result, and the user picks that one."""
        given = NOTHING
        for result in results:
            with pytest.raises(OpenQuestion) as asked:
                self.adopt(content, name, given)
            shown = asked.value.results
            chosen = next(j for j, said in enumerate(shown) if result in said)
            given |= asked.value.question.choices[chosen]
        return self.adopt(content, name, given)

    @property
    def left_out(self):
        return {
            reason: entry.rows for reason, entry in self.customers.reconciliation.left_out.items()
        }

    def standardised(self):
        encoder = Saved(paths).encoder
        return np.vstack([encoder.fitted(part) for part in Saved(paths).dataset.parts])

    def shell(self, *command, **options):
        return shell(self.folder, *command, **options)

    def json(self, name):
        return json.loads((self.folder / f"metrics/{name}.json").read_text())

    def csv(self, name):
        return pd.read_csv(self.folder / f"metrics/{name}.csv")

    def assignments(self, name=paths.assignments):
        return pd.read_csv(
            self.folder / name, dtype={"id": str}, keep_default_na=False, index_col="id"
        )

    def results(self):
        """The bytes that must not depend on where or how the work ran."""
        files = [*sorted((self.folder / "metrics").iterdir()), self.folder / paths.model]
        return {file.name: file.read_bytes() for file in files}

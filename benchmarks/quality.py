"""How good the first run's segments are, beside the usual recipe."""

import tempfile
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from kmodes.kprototypes import KPrototypes
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import StandardScaler

import elbowroom
from benchmarks import data, planted
from benchmarks.timing import heading, row
from elbowroom.config import Data
from elbowroom.features.learning import learn
from elbowroom.model import fitting
from elbowroom.model.records import Solutions
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import start

SEEDS = {500: 8, 3000: 5, 20_000: 2, 100_000: 1}  # tables of each family and noise, by their rows
DROPS = 30  # customers of each real table, who are left out in turn
REAL = ["cc_general.csv", "eastwest_airlines.xlsx", "marketing_data_dollars.csv"]
REAL += ["supermarket_semicolon.csv", "wholesale_notes.csv"]


def recipe(values: np.ndarray) -> np.ndarray:
    """StandardScaler, and the k from 2 to 10 with the best silhouette."""
    X = StandardScaler().fit_transform(values)
    fits = [KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, 11)]

    def width(labels: np.ndarray) -> float:
        few = slice(2000) if len(set(labels[:2000])) > 1 else slice(10_000)
        return silhouette_score(X[few], labels[few]) if len(set(labels[few])) > 1 else 1.0

    return max(fits, key=width)


def methods(table: pd.DataFrame) -> list[np.ndarray]:
    ours = elbowroom.segment(table, quiet=True).assignments.segment.to_numpy()
    return [ours, recipe(table.to_numpy()), recipe(np.log1p(table.to_numpy()))]


def known_groups() -> None:
    heading("planted groups", "tables", "ours: true k, ARI", "scaled", "log1p and scaled")
    found = []
    for family, noise, n in product(["lognormal", "gamma"], [0.3, 0.45], SEEDS):
        for seed in range(SEEDS[n]):
            table, truth = planted.skewed(seed + round(1000 * noise), n, family, noise)
            scores = [
                (len(set(m)) == truth.max() + 1, adjusted_rand_score(truth, m))
                for m in methods(table)
            ]
            found.append((f"{family}, spread {noise}", scores))
    for label in [*dict(found), "all"]:
        own = [scores for kind, scores in found if label in (kind, "all")]
        row(label, len(own), *(f"{k:.0%}, {index:.3f}" for k, index in np.mean(own, axis=0)))


def no_groups() -> None:
    heading("noise", "tables", "called natural")
    for family in planted.NOISES:
        tables = [planted.noise(seed, n, family) for seed in range(12) for n in (200, 500, 2000)]
        kinds = [elbowroom.segment(table, quiet=True).structure for table in tables]
        row(family, len(tables), kinds.count("natural"))


def real_paths() -> list[Path]:
    paths = [data.ROOT.parent / "shared/files" / name for name in REAL]
    return [path for path in [*paths, data.journey_file(), data.cdnow()] if path.exists()]


def first_run(path: Path, **settings: object) -> elbowroom.Result:
    reading = {"lines": None} if path.name in REAL else {}
    return elbowroom.segment(path, quiet=True, **reading, **settings)


def real_files() -> None:
    heading("file", "customers", "k", "kind", "least stability", "sizes", "sizes unshaped, k = 5")
    for path in real_paths():
        found = first_run(path)
        shares, dataset = found.segments.share, found._run.dataset
        raw = first_run(path, transform="none", k=5, k_max=1).segments.share
        stability = f"{found.segments.stability.min():.2f}"
        sizes = [f"{each.min():.1%} to {each.max():.0%}" for each in (shares, raw)]
        row(path.name, f"{dataset.rows:,}", found.k, found.structure, stability, *sizes)


def _same_k(table: pd.DataFrame, drops: int, **settings: object) -> int:
    """Count the customers, of some chosen at random, without whom the same k is recommended."""
    k = elbowroom.segment(table, quiet=True, **settings).recommended_k
    dropped = np.random.default_rng(1).choice(table.index, drops, replace=False)
    again = (elbowroom.segment(table.drop(one), quiet=True, **settings) for one in dropped)
    return [found.recommended_k for found in again].count(k)


def without_one_customer() -> None:
    heading("without one customer", "trials", "the same k")
    for path in real_paths():
        found = first_run(path)
        features = found._run.dataset.features
        table = found.score(path, full=True)[features]
        row(path.name, DROPS, _same_k(table, DROPS, features=features))
    tables = [
        planted.skewed(seed, n, family, 0.45)[0]
        for seed, n, family in product(range(5), [500, 3000], ["lognormal", "gamma"])
    ]
    row(f"{len(tables)} planted tables", 10 * len(tables), sum(_same_k(t, 10) for t in tables))


def fit_alone(table: pd.DataFrame, k: int) -> float:
    """Seconds for shaping and fitting a loaded table, which is the peer's whole job."""
    with tempfile.TemporaryDirectory() as name:
        path, work = Path(name) / "table.parquet", Workspace(Path(name))
        table.to_parquet(path)
        given = Overrides({"data.features": list(table)})
        file = start.open_file(Data(str(path)), given, work)
        begun = start.start(file.source, file.settled(given, work)[0], given, work)
        config, began = begun.config, time.perf_counter()
        encoder = learn(begun.dataset, config.standardise, work)
        fitting.solve(begun.dataset, encoder, Solutions([], None), config.settings, k, work)
        return time.perf_counter() - began


def with_categories() -> None:
    heading("3 numbers, 15 categories", "our ARI", "its ARI", "our fit, s", "its, s", "ratio")
    for seed, n in (0, 1000), (1, 1000), (2, 10_000):
        table, truth = planted.mixed(seed, n)
        ours = elbowroom.segment(table, k=4, k_max=1, features=list(table), quiet=True)
        ours_took = fit_alone(table, 4)
        table[table.columns[:3]] = StandardScaler().fit_transform(np.log1p(table.iloc[:, :3]))
        began = time.perf_counter()
        theirs = KPrototypes(4, random_state=0).fit_predict(table, categorical=list(range(3, 18)))
        took = time.perf_counter() - began
        scores = [adjusted_rand_score(truth, found) for found in (ours.assignments.segment, theirs)]
        row(f"{n:,} rows", *scores, ours_took, took, f"{took / ours_took:.0f}×")


def run() -> None:
    with warnings.catch_warnings(action="ignore"):
        for part in known_groups, no_groups, real_files, without_one_customer, with_categories:
            part()

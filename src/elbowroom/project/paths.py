"""Where a project keeps its files. dvc.yaml names the same places."""

from pathlib import Path

INTERIM = Path("data/interim")
CUSTOMERS = INTERIM / "customers"
SCALING = INTERIM / "scaling.json"
SOLUTIONS = INTERIM / "solutions.json"
LABELS = INTERIM / "labels"
CHANGES = INTERIM / "changes.json"
EVIDENCE = INTERIM / "evidence.json"

MODEL = Path("data/processed/model.json")
ASSIGNMENTS = Path("data/processed/assignments.csv")
DROPPED = Path("data/processed/dropped.csv")
SEGMENTS = Path("data/processed/segments.csv")
REPORT = Path("data/processed/report.html")

BASELINE = Path("data/baseline")
METRICS = Path("metrics")

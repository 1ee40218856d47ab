"""One module for each stage of dvc.yaml: read, call, write."""

NAMES = (
    "load",
    "standardise",
    "elbow",
    "fit",
    "summarise",
    "advise",
    "crosscheck",
    "evaluate",
    "report",
)

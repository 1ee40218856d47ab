import os
import sys
from importlib import import_module

SUITES = [
    "lloyd",
    "search",
    "pipeline",
    "usual",
    "notebook",
    "quality",
    "through_time",
    "everywhere",
    "scale",
    "cluster",
]

if __name__ == "__main__":
    # Where these are set, they hold the peers' BLAS back.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    threads = os.environ.setdefault("ELBOWROOM_THREADS", str(os.cpu_count()))
    os.environ["OMP_NUM_THREADS"] = threads
    os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    if unknown := set(sys.argv[1:]) - set(SUITES):
        sys.exit(f"No suite {', '.join(unknown)}. Choose from: {', '.join(SUITES)}.")
    for suite in sys.argv[1:] or SUITES[:3]:
        print(f"\n## {suite} ({threads} threads)", flush=True)
        import_module(f"benchmarks.{suite}").run()

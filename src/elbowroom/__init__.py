"""Customer segmentation with K-means: the best answer, and the same one everywhere."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from elbowroom.errors import UserError

if TYPE_CHECKING:
    from elbowroom.api.curve import Curve, elbow
    from elbowroom.api.estimator import KMeans
    from elbowroom.api.result import Result
    from elbowroom.api.segmenting import load, segment

__version__ = "0.3.0"
__all__ = ["Curve", "KMeans", "Result", "UserError", "elbow", "load", "segment"]

_MODULES = {
    "Curve": "curve",
    "KMeans": "estimator",
    "Result": "result",
    "elbow": "curve",
    "load": "segmenting",
    "segment": "segmenting",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use: importing Numba and scikit-learn is most of a small run.
    if name not in _MODULES:
        raise AttributeError(f"module 'elbowroom' has no attribute {name!r}")
    return getattr(import_module(f"elbowroom.api.{_MODULES[name]}"), name)

"""Training a catalog's estimators, and predicting with those that a solution chose."""

import math
import pickle
import time
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from ._ffi import Floats
from .catalog import Catalog, Estimator
from .jobs import Job, Result
from .solution import Prediction, Solution


def predict_member(estimator: Estimator, X: Any, classes: int) -> Floats:
    """Values, or a probability for each class, whether or not its training rows had them all."""
    if classes == 0:
        return np.ravel(estimator.predict(X)).astype(np.float64)
    if hasattr(estimator, "predict_proba"):
        shares = np.asarray(estimator.predict_proba(X), np.float64)
    elif hasattr(estimator, "decision_function"):
        # Only their order is sure to be right. The solution calibrates them.
        scores = np.asarray(estimator.decision_function(X), np.float64)
        shares = softmax(
            np.c_[np.zeros_like(scores), scores] if scores.ndim == 1 else scores, axis=1
        )
    else:
        return np.asarray(np.eye(classes)[np.ravel(estimator.predict(X)).astype(int)])
    probabilities = np.zeros((len(shares), classes))
    probabilities[:, np.asarray(getattr(estimator, "classes_", range(classes)), int)] = shares
    return probabilities


def _weight_parameter(estimator: Estimator) -> str | None:
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        inner = _weight_parameter(last)
        return inner and f"{step}__{inner}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _size(estimator: Estimator) -> float:
    """Its pickled bytes, which let the search cap its memory. Arrays are not copied."""
    buffers: list[pickle.PickleBuffer] = []
    try:
        rest = cloudpickle.dumps(estimator, protocol=5, buffer_callback=buffers.append)
    except (pickle.PicklingError, TypeError):
        return math.nan
    return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)


@dataclass
class CatalogTrainer:
    """Classifiers learn class numbers, since some take no other labels."""

    catalog: Catalog
    X: Any
    targets: NDArray[Any]
    weights: Floats | None
    classes: list[Any]

    def _build(self, job: Job) -> Estimator:
        estimator = self.catalog.build(job.config)
        changes: dict[str, Any] = {}
        for key, value in estimator.get_params().items():
            name = key.rpartition("__")[2]
            if name == "random_state" and value is None:
                changes[key] = job.seed % 2**31
            elif name == "class_weight" and isinstance(value, dict):
                changes[key] = {self.classes.index(label): w for label, w in value.items()}
        return estimator.set_params(**changes)

    def __call__(self, job: Job) -> Result:
        estimator, rows, options = self._build(job), job.training.astype(np.intp), {}
        if self.weights is not None:
            rows = rows[self.weights[rows] > 0]
            if parameter := _weight_parameter(estimator):
                options[parameter] = self.weights[rows]
        estimator.fit(_safe_indexing(self.X, rows), self.targets[rows], **options)
        if len(job.validation) == 0:
            return Result(model=estimator, size=_size(estimator))
        held_out = _safe_indexing(self.X, job.validation.astype(np.intp))
        started = time.perf_counter()
        predictions = predict_member(estimator, held_out, len(self.classes))
        latency = (time.perf_counter() - started) / len(job.validation)
        return Result(predictions, estimator, latency=latency, size=_size(estimator))


@dataclass
class Ensemble:
    """A solution, with the fitted estimator of each of its members."""

    solution: Solution
    estimators: list[Estimator]

    def predict(self, X: Any) -> Prediction:
        classes = len(self.solution.classes)
        return self.solution.predict([predict_member(e, X, classes) for e in self.estimators])

"""What `fit` is given besides the features, as a task."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.model_selection import check_cv
from sklearn.utils import check_array, column_or_1d

from . import _columns
from ._ffi import Floats, Integers
from .errors import ArgumentError, DataError
from .task import Task

# scikit-learn's metrics take the second of these as the positive class.
SIGNED_CLASSES = ([0, 1], [-1, 1])


def flat(values: Any, warn: bool = False) -> NDArray[Any]:
    array = _columns.as_array(values)
    if array.dtype.kind == "c":
        raise ArgumentError("Complex data not supported")
    return array if array.ndim == 1 else column_or_1d(array, warn=warn)


def _sorted_labels(labels: NDArray[Any]) -> tuple[Integers, NDArray[Any]]:
    try:
        codes, classes = pd.factorize(labels, sort=True)
    except TypeError:  # Labels that have no order.
        codes, classes = pd.factorize(labels)
    if classes.dtype == object and pd.api.types.infer_dtype(classes) in (
        "integer",
        "boolean",
        "floating",
    ):
        classes = np.array(classes.tolist())
    return codes, classes


def codes_of(values: Any, role: str) -> Integers:
    codes: Integers = pd.factorize(flat(values))[0]
    if (codes < 0).any():
        raise DataError(f"`{role}` is missing in row {np.argmin(codes)}; give every row one")
    return codes


def stack(first: Any, second: Any) -> Any:
    """The rows of `first`, then those of `second`."""
    if _columns.is_frame(first) != _columns.is_frame(second) or (
        _columns.is_frame(first) and set(first.columns) != set(second.columns)
    ):
        raise ArgumentError("X_val must have the same columns as X, in the same kind of table")
    if isinstance(first, pd.DataFrame):
        labels = first.select_dtypes("category").columns
        return pd.concat([first, second], ignore_index=True).astype(
            dict.fromkeys(labels, "category")
        )
    if _columns.is_polars(first):
        return first.vstack(second.select(first.columns))
    if sparse.issparse(first):
        return sparse.vstack([first, second], format="csr")
    if isinstance(first, list):
        return [*first, *second]
    return np.concatenate([first, second])


@dataclass
class Targets:
    values: NDArray[Any]
    """Numbers, or positions in `classes`."""
    classes: NDArray[Any] | None
    weights: Floats | None = None
    shares: Floats | None = None
    """Each class's share in real use."""

    @classmethod
    def of_labels(cls, y: NDArray[Any], is_categorical: bool) -> Self:
        codes, classes = _sorted_labels(y)
        if (codes < 0).any():
            raise DataError(
                f"Input y contains NaN or None in row {np.argmin(codes)}; leave such rows out"
            )
        if classes.dtype.kind == "f" and not is_categorical:
            check_array(classes, ensure_2d=False, input_name="y")
            if (classes != np.round(classes)).any():
                raise DataError(
                    "Unknown label type: y is continuous. Use PersonalizedRegressor, or make "
                    "y categorical"
                )
        return cls(codes, classes)

    @classmethod
    def of_numbers(cls, y: NDArray[Any]) -> Self:
        return cls(check_array(_columns.to_numbers(y, "y"), ensure_2d=False, input_name="y"), None)

    def set_weights(self, weights: Any) -> None:
        self.weights = np.asarray(weights, np.float64)
        if self.weights.shape != self.values.shape:
            raise ArgumentError(
                f"sample_weight has the shape {self.weights.shape}, for {len(self.values)} rows"
            )
        if not self.weights.any():
            raise DataError("every sample_weight is zero; at least some rows must count")

    def position(self, label: Any, role: str) -> int:
        labels = [] if self.classes is None else list(self.classes)
        if label not in labels:
            raise ArgumentError(
                f"`{role}` has {label!r}, which is not among the classes {self.classes}"
            )
        return labels.index(label)

    def set_shares(self, shares: Mapping[Any, float]) -> None:
        by_position = {self.position(label, "class_shares"): s for label, s in shares.items()}
        self.shares = np.array([by_position[k] for k in sorted(by_position)], np.float64)

    def weights_in_use(self) -> Floats | None:
        """The rows' weights at the stated shares, as the built-in metrics take them."""
        if self.shares is None:
            return self.weights
        weights = np.ones(len(self.values)) if self.weights is None else self.weights
        totals = np.bincount(self.values, weights)
        return np.asarray(weights * totals.sum() * (self.shares / totals)[self.values])

    def task(self, positive: Any) -> Task:
        if self.classes is None:
            task = Task.regression(self.values)
        else:
            task = Task.classification(self.values, [_columns.label_text(c) for c in self.classes])
            if self.classes.tolist() in SIGNED_CLASSES:
                task.set_positive_class(1)
        if positive is not None:
            task.set_positive_class(self.position(positive, "pos_label"))
        if self.shares is not None:
            task.set_class_shares(self.shares)
        if self.weights is not None:
            task.set_weights(self.weights)
        return task

    def as_predictions(self, given: Any) -> Floats:
        """An incumbent's values, labels, or probabilities with a column a class."""
        array = _columns.as_array(given)
        if len(array) != len(self.values):
            raise ArgumentError(f"`incumbent` has {len(array)} rows, and y has {len(self.values)}")
        if self.classes is None or array.ndim == 2:
            return array.astype(np.float64)
        codes, labels = pd.factorize(array, use_na_sentinel=False)
        positions = np.array([self.position(label, "incumbent") for label in labels])
        return np.asarray(np.eye(len(self.classes))[positions[codes]])


def set_split(task: Task, cv: Any, X: Any, targets: Targets, groups: Any) -> None:
    if isinstance(cv, Integral):
        task.set_fold_count(max(int(cv), 0))
    elif isinstance(cv, Real):
        task.set_holdout(float(cv))
    elif cv is not None:
        for training, validation in check_cv(cv).split(X, targets.values, groups):
            rows = np.arange(len(task))
            task.add_fold(rows[training], rows[validation])


def times_of(times: Any) -> Floats:
    column = times if isinstance(times, pd.Series | pd.Index) else flat(times)
    is_number = _columns.type_of(column, "times") == "number"
    return (_columns.to_numbers if is_number else _columns.to_seconds)(column, "times")

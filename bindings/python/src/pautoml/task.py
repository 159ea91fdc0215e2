"""The targets to predict, how to validate on them, and metrics."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._ffi import (
    NULL,
    Floats,
    Handle,
    Integers,
    Pointer,
    c_doubles,
    c_integers,
    c_text,
    c_texts,
    call,
    callback,
    copy_array,
    fetch,
    fetch_rows,
    lib,
    share,
    text,
    texts,
)
from .errors import ArgumentError

Direction: TypeAlias = Literal["higher", "lower", "unknown"]
MetricFunction: TypeAlias = Callable[[Integers, Floats, Integers | None], float]

DIRECTIONS: tuple[Direction, ...] = ("lower", "unknown", "higher")


def c_direction(better: Direction) -> int:
    if better not in DIRECTIONS:
        raise ArgumentError(f"{better!r} is no direction; use one of {DIRECTIONS}")
    return DIRECTIONS.index(better) - 1


@callback("metric", on_failure=math.nan)
def _measure(
    data: tuple[MetricFunction, int], rows: Pointer, count: int, values: Pointer, decided: Pointer
) -> float:
    function, classes = data
    predictions = copy_array(values, count * max(classes, 1))
    if classes == 0:
        return float(function(copy_array(rows, count), predictions, None))
    shaped = predictions.reshape(count, classes)
    return float(function(copy_array(rows, count), shaped, copy_array(decided, count)))


class Task(Handle):
    """Targets, with any weights, groups, times or folds. Features stay with the caller."""

    _noun = "task"

    def __init__(self) -> None:
        raise TypeError("use Task.classification or Task.regression")

    @classmethod
    def classification(cls, labels: ArrayLike, classes: Sequence[str] | int) -> Self:
        """`labels` index `classes`, which are names or a count."""
        codes = c_integers("int32_t", labels)
        count = classes if isinstance(classes, int) else len(classes)
        task = cls._made_by(lib.pautoml_task_create_classification, codes, len(codes), count)
        if not isinstance(classes, int):
            call(lib.pautoml_task_set_class_names, task._pointer, c_texts(classes), count)
        return task

    @classmethod
    def regression(cls, targets: ArrayLike) -> Self:
        values = c_doubles(targets)
        return cls._made_by(lib.pautoml_task_create_regression, values, len(values))

    def _set_array(self, function: Callable[..., int], values: Pointer) -> None:
        call(function, self._pointer, values, len(values))

    def set_weights(self, weights: ArrayLike) -> None:
        self._set_array(lib.pautoml_task_set_weights, c_doubles(weights))

    def set_groups(self, groups: ArrayLike) -> None:
        """Rows of one group are never on both sides of a fold."""
        self._set_array(lib.pautoml_task_set_groups, c_integers("int64_t", groups))

    def set_times(self, times: ArrayLike) -> None:
        """No row trains for one that is earlier or at the same time."""
        self._set_array(lib.pautoml_task_set_times, c_doubles(times))

    def set_class_shares(self, shares: ArrayLike) -> None:
        """The classes' shares in real use, if the rows were downsampled."""
        self._set_array(lib.pautoml_task_set_class_shares, c_doubles(shares))

    def set_cohorts(self, cohorts: ArrayLike) -> None:
        """Each row's group of people, numbered from 0, for the "gap:" metrics."""
        codes, count = c_integers("int32_t", cohorts), int(np.max(cohorts, initial=0)) + 1
        call(lib.pautoml_task_set_cohorts, self._pointer, codes, len(codes), count)

    def set_target_name(self, name: str) -> None:
        call(lib.pautoml_task_set_target_name, self._pointer, c_text(name))

    def set_positive_class(self, label: int) -> None:
        call(lib.pautoml_task_set_positive_class, self._pointer, label)

    def set_feature_count(self, features: int) -> None:
        """Serves the prediction of run times."""
        call(lib.pautoml_task_set_feature_count, self._pointer, features)

    def set_fold_count(self, folds: int) -> None:
        call(lib.pautoml_task_set_fold_count, self._pointer, folds)

    def set_holdout(self, validation_share: float) -> None:
        call(lib.pautoml_task_set_holdout, self._pointer, validation_share)

    def add_fold(self, training: ArrayLike, validation: ArrayLike) -> None:
        """No row may be validated twice, nor be on both sides."""
        train, validate = c_integers("uint32_t", training), c_integers("uint32_t", validation)
        call(lib.pautoml_task_add_fold, self._pointer, train, len(train), validate, len(validate))

    def add_metric(self, name: str, function: MetricFunction, better: Direction) -> None:
        """`function(rows, predictions, decisions)` gives a mean over some of the task's rows.

        `predictions` has a column a class. For regression it is flat, and `decisions` is None.
        """
        named = c_text(name), c_direction(better)
        data = share((function, len(self.classes)))
        try:
            call(
                lib.pautoml_task_add_metric,
                self._pointer,
                *named,
                lib.python_metric,
                data,
                lib.python_destroy,
            )
        except ArgumentError:
            lib.python_destroy(data)
            raise

    def direction(self, metric: str) -> Direction:
        """Which way `metric` is better. The error for an unknown name lists the known ones."""
        sign = fetch(
            "pautoml_direction", lib.pautoml_metric_direction, self._pointer, c_text(metric)
        )
        return DIRECTIONS[int(sign) + 1]

    def measure(
        self,
        metrics: Sequence[str],
        predictions: ArrayLike,
        decisions: ArrayLike | None = None,
        rows: ArrayLike | None = None,
    ) -> dict[str, float]:
        """Metrics of predictions for `rows`, or for every row."""
        c_rows = NULL if rows is None else c_integers("uint32_t", rows)
        count = len(self) if rows is None else len(c_rows)
        predicted = c_doubles(predictions)
        decided = NULL if decisions is None else c_integers("int32_t", decisions)
        if len(predicted) != count * self.outputs or (decided != NULL and len(decided) != count):
            raise ArgumentError(f"{count} rows need {self.outputs} predictions and a decision each")
        values = np.empty(len(metrics))
        call(
            lib.pautoml_metrics_compute,
            self._pointer,
            c_texts(metrics),
            len(metrics),
            c_rows,
            count,
            predicted,
            decided,
            c_doubles(values),
        )
        return dict(zip(metrics, values.tolist(), strict=True))

    def folds(self, seed: int = 0) -> "Folds":
        return Folds._made_by(lib.pautoml_folds_create, self._pointer, seed)

    def __len__(self) -> int:
        return int(lib.pautoml_task_row_count(self._pointer))

    @property
    def classes(self) -> list[str]:
        """Empty for regression."""
        count = lib.pautoml_task_class_count(self._pointer)
        return texts(lib.pautoml_task_class_name, self._pointer, count)

    @property
    def outputs(self) -> int:
        """Numbers in one row's prediction."""
        return int(lib.pautoml_task_output_count(self._pointer))

    @property
    def positive_class(self) -> int:
        return int(lib.pautoml_task_positive_class(self._pointer))

    @property
    def target_name(self) -> str:
        return text(lib.pautoml_task_target_name(self._pointer))


class Folds(Handle):
    """A task's split, as pairs of training and validation rows. `str` describes it."""

    _noun = "folds"

    def __len__(self) -> int:
        return int(lib.pautoml_folds_count(self._pointer))

    def __getitem__(self, fold: int) -> tuple[Integers, Integers]:
        fold = range(len(self))[fold]
        return (
            fetch_rows(lib.pautoml_folds_training, self._pointer, fold),
            fetch_rows(lib.pautoml_folds_validation, self._pointer, fold),
        )

    def __str__(self) -> str:
        return text(lib.pautoml_folds_description(self._pointer))

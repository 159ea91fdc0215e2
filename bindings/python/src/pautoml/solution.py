"""Candidates' validation predictions, and the solution that is made from them."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._ffi import (
    NULL,
    Floats,
    Handle,
    Integers,
    Pointer,
    Savable,
    c_doubles,
    c_integers,
    c_text,
    call,
    copy_array,
    fetch_rows,
    index_or_none,
    lib,
    text,
    texts,
)
from .objective import Objective
from .task import Task


class Prediction(NamedTuple):
    values: Floats
    """Calibrated probabilities with a column a class, or one value a row."""
    decisions: Integers | None
    """Classes under the decision rule, which need not be the most probable."""

    @classmethod
    def _room(cls, rows: int, classes: int, decides: bool = True) -> tuple[Self, Pointer, Pointer]:
        """An unfilled prediction, and its two arrays as the library takes them."""
        values = np.empty((rows, classes) if classes > 0 else rows)
        if classes == 0 or not decides:
            return cls(values, None), c_doubles(values), NULL
        decisions = np.empty(rows, np.int32)
        return cls(values, decisions), c_doubles(values), c_integers("int32_t", decisions)


@dataclass(frozen=True)
class Member:
    """One model that a solution needs. `fold` is None if it was trained on every row."""

    config: str
    fold: int | None
    seed: int
    weight: float


class Solution(Savable):
    """Which models to run, how to combine them, and how to decide."""

    _noun = "solution"

    def _members(self) -> list[Pointer]:
        count = lib.pautoml_solution_member_count(self._pointer)
        return [lib.pautoml_solution_member(self._pointer, i) for i in range(count)]

    @property
    def members(self) -> list[Member]:
        return [
            Member(text(m.config), index_or_none(m.fold), m.seed, m.weight) for m in self._members()
        ]

    @property
    def classes(self) -> list[str]:
        """Empty for regression."""
        if lib.pautoml_solution_class_name(self._pointer, 0) == NULL:
            return []
        count = lib.pautoml_solution_output_count(self._pointer)
        return texts(lib.pautoml_solution_class_name, self._pointer, count)

    @property
    def objective(self) -> str:
        return text(lib.pautoml_solution_objective_name(self._pointer))

    @property
    def rule(self) -> str:
        """The decision rule in words."""
        return text(lib.pautoml_solution_rule_description(self._pointer))

    @property
    def estimates(self) -> pd.DataFrame:
        """Metrics as they are expected on new rows, with 95% intervals."""
        count = lib.pautoml_solution_estimate_count(self._pointer)
        lines = [lib.pautoml_solution_estimate(self._pointer, i) for i in range(count)]
        frame = pd.DataFrame(
            [(line.value, line.low, line.high, line.incumbent) for line in lines],
            index=pd.Index([text(line.metric) for line in lines], name="metric"),
            columns=["value", "low", "high", "incumbent"],
        )
        return frame if frame["incumbent"].notna().any() else frame.drop(columns="incumbent")

    @property
    def confusion(self) -> Floats | None:
        """The expected confusion matrix as shares that sum to 1, rows being true classes."""
        shares, classes = lib.pautoml_solution_confusion(self._pointer), len(self.classes)
        return None if shares == NULL else copy_array(shares, classes**2).reshape(classes, -1)

    def predict(self, member_predictions: ArrayLike) -> Prediction:
        """Combines predictions shaped (members, rows, classes), or (members, rows)."""
        array = np.atleast_2d(np.asarray(member_predictions, np.float64))
        rows = array.shape[1]
        result, *pointers = Prediction._room(rows, len(self.classes))
        call(
            lib.pautoml_solution_predict,
            self._pointer,
            c_doubles(array),
            array.size,
            rows,
            *pointers,
        )
        return result


class Pool(Handle):
    """Candidates' predictions, from which any objective is solved with no training."""

    _noun = "pool"

    def __init__(self, task: Task, rows: ArrayLike | None = None) -> None:
        """Candidates predict the task's `rows`, or all of them."""
        c_rows = NULL if rows is None else c_integers("uint32_t", rows)
        count = len(task) if rows is None else len(c_rows)
        self._create(lib.pautoml_pool_create, task._pointer, c_rows, count)

    def add(
        self, name: str, predictions: ArrayLike, latency: float = math.nan, size: float = math.nan
    ) -> None:
        """`latency` is in seconds a row, and `size` in bytes."""
        values = c_doubles(predictions)
        call(lib.pautoml_pool_add, self._pointer, c_text(name), values, len(values), latency, size)

    def set_incumbent(self, predictions: ArrayLike) -> None:
        """The model in use today. Questions and estimates are set against it."""
        values = c_doubles(predictions)
        call(lib.pautoml_pool_set_incumbent, self._pointer, values, len(values))

    def solve(self, objective: Objective) -> Solution:
        """The best ensemble, calibration and decision rule."""
        return Solution._made_by(lib.pautoml_pool_solve, self._pointer, objective._pointer)

    @property
    def rows(self) -> Integers:
        return fetch_rows(lib.pautoml_pool_rows, self._pointer)

    def __len__(self) -> int:
        return int(lib.pautoml_pool_count(self._pointer))

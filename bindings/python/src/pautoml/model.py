"""A trained model of the default learners, as the command and every language read it."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _columns
from ._columns import ColumnType
from ._ffi import NULL, Savable, c_doubles, c_text, call, lib, text, texts
from .errors import MismatchError
from .preference import Preference
from .solution import Prediction, Solution
from .table import COLUMN_TYPES, Table
from .task import Task

# The command keeps the answers in this note, in hexadecimal.
PREFERENCE_NOTE = "preference"


class Model(Savable):
    """All that prediction needs. Several threads may predict with one at once."""

    _noun = "model"

    def __init__(self) -> None:
        raise TypeError("use Model.load, or take the model of a search or an estimator")

    @classmethod
    def from_columns(cls, solution: Solution, table: Table, task: Task) -> Self:
        """Applies a solution of models made elsewhere, whose predictions are a table's columns.

        The member NAME is the column NAME, or the columns "NAME:CLASS", one a class.
        """
        pointers = solution._pointer, table._pointer, task._pointer
        return cls._made_by(lib.pautoml_model_from_columns, *pointers)

    @property
    def solution(self) -> Solution:
        return Solution._borrowed(lib.pautoml_model_solution(self._pointer), self._pointer)

    @property
    def target_name(self) -> str:
        return text(lib.pautoml_model_target_name(self._pointer))

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """Empty for regression."""
        return tuple(self.solution.classes)

    @property
    def columns(self) -> dict[str, ColumnType]:
        return {name: kind for name, kind, _ in self._schema}

    @cached_property
    def _schema(self) -> list[tuple[str, ColumnType, list[str]]]:
        """Each column's name, type and levels."""
        model = self._pointer
        names = texts(lib.pautoml_model_column_name, model, lib.pautoml_model_column_count(model))
        return [
            (
                name,
                COLUMN_TYPES.word(lib.pautoml_model_column_type(model, i)),
                [
                    text(lib.pautoml_model_level(model, i, level))
                    for level in range(lib.pautoml_model_level_count(model, i))
                ],
            )
            for i, name in enumerate(names)
        ]

    @cached_property
    def _names_of_numbers(self) -> list[str]:
        """Its columns if every one holds numbers, or else none."""
        return list(self.columns) if set(self.columns.values()) == {"number"} else []

    def note(self, key: str) -> str | None:
        chars = lib.pautoml_model_note(self._pointer, c_text(key))
        return None if chars == NULL else text(chars)

    def set_note(self, key: str, note: str) -> None:
        """Any text, to be saved with the model."""
        call(lib.pautoml_model_set_note, self._pointer, c_text(key), c_text(note))

    @property
    def preference(self) -> Preference | None:
        """The answers that it was fitted for, if any."""
        note = self.note(PREFERENCE_NOTE)
        return None if note is None else Preference.from_bytes(bytes.fromhex(note))

    def _positions(self, table: Any) -> list[int]:
        wanted, names = list(self.columns), _columns.names_of(table)
        is_unnamed = wanted == _columns.positional_names(len(wanted))
        if names is None or (is_unnamed and not set(wanted) & set(names)):
            if table.shape[1] != len(wanted):
                raise MismatchError(
                    f"X has {table.shape[1]} features, but the model is expecting {len(wanted)}"
                )
            return list(range(len(wanted)))
        positions: dict[str, list[int]] = {name: [] for name in wanted}
        for index, name in enumerate(names):
            positions.get(name, []).append(index)
        if flawed := [name for name in wanted if len(positions[name]) != 1]:
            raise MismatchError(
                f"the model needs the columns {flawed}, once each; add any that is lacking, with "
                "missing values if they are unknown"
            )
        return [index for (index,) in positions.values()]

    def _table(self, data: Any) -> Table:
        data = _columns.as_table(data)
        table = Table._made_by(lib.pautoml_table_create, len(data))
        for (name, kind, levels), index in zip(self._schema, self._positions(data), strict=True):
            table._add(name, _columns.column_of(data, index), kind, levels)
        return table

    def _plain_numbers(self, data: Any) -> NDArray[Any] | None:
        """`data` as an array, if it is just the model's columns and they need no reading."""
        names = self._names_of_numbers
        if type(data) is not np.ndarray:
            if _columns.names_of(data) != names:
                return None
            data = data.to_numpy()
        is_plain = data.size > 0 and data.shape[1:] == (len(names),) and data.dtype.kind in "fiub"
        return data if is_plain else None

    def predict(self, data: Any) -> Prediction:
        """A frame's columns are matched by name, ignoring others, and an array's by position."""
        return self._predict(data, self._plain_numbers(data))

    def _predict(self, data: Any, numbers: NDArray[Any] | None, decides: bool = True) -> Prediction:
        source: tuple[Any, ...]
        if numbers is None:
            table = data if isinstance(data, Table) else self._table(data)
            function, source = lib.pautoml_model_predict, (table._pointer, len(table))
        elif numbers.flags.c_contiguous:
            function, source = lib.glue_predict_numbers, (c_doubles(numbers), *numbers.shape, 1)
        else:
            rows = len(numbers)
            function, source = lib.glue_predict_numbers, (c_doubles(numbers.T), rows, 1, rows)
        result, *pointers = Prediction._room(source[1], len(self.classes), decides)
        call(function, self._pointer, *source, *pointers)
        return result

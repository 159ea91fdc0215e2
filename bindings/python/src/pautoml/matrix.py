"""The error matrix: what each configuration lost, and how long it took, on past datasets."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from ._ffi import Names, Savable, c_doubles, c_text, call, ffi, lib, texts
from .errors import MismatchError

CellState: TypeAlias = Literal["missing", "measured", "failed", "timed_out"]

CELL_STATES = Names("pautoml_cell_state", "PAUTOML_CELL_")


class Shape(NamedTuple):
    """A table's size. 0 is unknown, or for `classes`, regression."""

    rows: int = 0
    features: int = 0
    classes: int = 0


class Matrix(Savable):
    """Rows are datasets and columns configurations, with one layer of losses a metric."""

    _noun = "matrix"

    def __init__(self, metrics: Sequence[str] = ()) -> None:
        self._create(lib.pautoml_matrix_create)
        for metric in [metrics] if isinstance(metrics, str) else metrics:
            self.add_metric(metric)

    @classmethod
    def from_frame(
        cls,
        losses: pd.DataFrame,
        metric: str = "loss",
        seconds: pd.DataFrame | None = None,
        shapes: Mapping[Any, Sequence[int]] | None = None,
    ) -> Self:
        """Lower is better and NaN is missing. `seconds` and `shapes` are matched by label."""
        matrix = cls([metric])
        for config in losses.columns:
            matrix.add_config(str(config))
        timings = None if seconds is None else seconds.reindex_like(losses)
        for row, dataset in enumerate(losses.index):
            matrix.add_dataset(str(dataset), Shape(*(shapes or {}).get(dataset, ())))
            matrix.set_losses(str(dataset), losses.iloc[row])
            if timings is not None:
                matrix.set_seconds(str(dataset), timings.iloc[row])
        return matrix

    @classmethod
    def prior(cls, classification: bool = True) -> Self:
        """The matrix that the default learners start from."""
        return cls._made_by(lib.pautoml_learners_prior, classification)

    def add_metric(self, name: str) -> None:
        """A layer. One that is named for a score, such as "accuracy", holds one minus it."""
        call(lib.pautoml_matrix_add_layer, self._pointer, c_text(name))

    def add_config(self, name: str) -> None:
        call(lib.pautoml_matrix_add_config, self._pointer, c_text(name))

    def add_dataset(self, name: str, shape: Shape | None = None) -> None:
        call(lib.pautoml_matrix_add_dataset, self._pointer, c_text(name), *(shape or Shape()))

    def _names(self, axis: str) -> list[str]:
        count = self._function(f"{axis}_count")(self._pointer)
        return texts(self._function(f"{axis}_name"), self._pointer, count)

    def _find(self, axis: str, name: str) -> int:
        index: int = self._function(f"find_{axis}")(self._pointer, c_text(name))
        if index == lib.PAUTOML_NOT_FOUND:
            raise MismatchError(f"the matrix has no {axis} {name!r}")
        return index

    def _layer(self, metric: str | None) -> int:
        return 0 if metric is None else self._find("layer", metric)

    @property
    def metrics(self) -> list[str]:
        return self._names("layer")

    @property
    def configs(self) -> list[str]:
        return self._names("config")

    @property
    def datasets(self) -> list[str]:
        return self._names("dataset")

    def shape_of(self, dataset: str) -> Shape:
        sizes = ffi.new("size_t[3]")
        row = self._find("dataset", dataset)
        call(lib.pautoml_matrix_shape, self._pointer, row, sizes, sizes + 1, sizes + 2)
        return Shape(*sizes)

    def set_losses(self, dataset: str, losses: ArrayLike, metric: str | None = None) -> None:
        """A whole row of the layer `metric`, or of the first."""
        values, row = c_doubles(losses), self._find("dataset", dataset)
        call(
            lib.pautoml_matrix_set_losses,
            self._pointer,
            self._layer(metric),
            row,
            values,
            len(values),
        )

    def set_seconds(self, dataset: str, seconds: ArrayLike) -> None:
        values, row = c_doubles(seconds), self._find("dataset", dataset)
        call(lib.pautoml_matrix_set_seconds, self._pointer, row, values, len(values))

    def set_cell(
        self,
        dataset: str,
        config: str,
        losses: ArrayLike = (),
        seconds: float = math.nan,
        state: CellState = "measured",
    ) -> None:
        """`losses` has a value for each layer, and `seconds` is for all folds."""
        cell = self._find("dataset", dataset), self._find("config", config)
        values = c_doubles(losses)
        call(
            lib.pautoml_matrix_set_cell,
            self._pointer,
            *cell,
            CELL_STATES.value(state),
            values,
            len(values),
            seconds,
        )

    def _frame(self, cell: Callable[[int, int], object]) -> pd.DataFrame:
        rows, columns = self.datasets, self.configs
        cells = [[cell(i, j) for j in range(len(columns))] for i in range(len(rows))]
        return pd.DataFrame(cells, index=rows, columns=columns)

    def losses(self, metric: str | None = None) -> pd.DataFrame:
        layer = self._layer(metric)
        return self._frame(lambda i, j: lib.pautoml_matrix_loss(self._pointer, layer, i, j))

    def seconds(self) -> pd.DataFrame:
        return self._frame(lambda i, j: lib.pautoml_matrix_seconds(self._pointer, i, j))

    def states(self) -> pd.DataFrame:
        state = lib.pautoml_matrix_state
        return self._frame(lambda i, j: CELL_STATES.word(state(self._pointer, i, j)))

    def __repr__(self) -> str:
        return f"<Matrix of {len(self.datasets)} datasets by {len(self.configs)} configurations>"

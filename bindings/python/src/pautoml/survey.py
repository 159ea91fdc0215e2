"""Building an error matrix."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from ._ffi import Path
from ._fitting import Data, Fitting
from ._progress import Bar
from .automl import AutoML
from .errors import MismatchError
from .estimators import PersonalizedEstimator
from .matrix import Matrix


def build_matrix(
    estimator: PersonalizedEstimator,
    datasets: Mapping[str, tuple[Any, Any] | Callable[[], tuple[Any, Any]]],
    metrics: Sequence[str] = (),
    *,
    path: Path | None = None,
    cell_seconds: float = 60,
    client: Any = None,
) -> Matrix:
    """Measures every starting point of `estimator` on each `(X, y)`, or on what a function loads.

    The layers are `metrics`, or else the estimator's. The matrix is saved to `path` after each
    dataset and after Ctrl-C; if that file exists, only the cells that it lacks are measured.
    """
    matrix = Matrix(metrics)
    if path is not None and os.path.exists(path):
        wanted, matrix = matrix.metrics, Matrix.load(path)
        if not set(wanted) <= set(matrix.metrics):
            raise MismatchError(
                f"{path} has the layers {matrix.metrics}; give those, or a new path"
            )
    for number, (name, source) in enumerate(datasets.items(), 1):
        fitting = Fitting(
            estimator, Data(*(source() if callable(source) else source)), is_survey=True
        )
        search = fitting.search
        if isinstance(search, AutoML):
            search.use_processor_time()
        search.set_survey(matrix, name, cell_seconds)
        title = f"Dataset {number} of {len(datasets)}"
        with closing(Bar(estimator.verbose, title)) as bar:
            search.set_progress(bar)
            try:
                fitting.run(client)
            finally:
                if search.progress.trials > 0:
                    search.append_to(matrix, name)
                    if path is not None:
                        matrix.save(path)
    return matrix

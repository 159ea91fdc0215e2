"""From an estimator's parameters and data to a search that is ready to run."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_consistent_length, check_random_state, indexable
from threadpoolctl import threadpool_limits

from . import _columns
from ._ffi import lib
from ._targets import Targets, codes_of, flat, set_split, stack, times_of
from .automl import AutoML
from .catalog import Catalog
from .ensemble import CatalogTrainer
from .errors import ArgumentError
from .matrix import Matrix
from .preference import Preference
from .scoring import make_objective, metric_name
from .search import Search
from .table import Table
from .task import Task

if TYPE_CHECKING:
    from .estimators import PersonalizedEstimator


@dataclass
class Data:
    """The arguments of `fit`."""

    X: Any
    y: Any
    sample_weight: Any = None
    groups: Any = None
    times: Any = None
    cohorts: Any = None
    pos_label: Any = None
    class_shares: Any = None
    incumbent: Any = None
    X_val: Any = None
    y_val: Any = None
    sample_weight_val: Any = None


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state) % 2**64
    return int(check_random_state(random_state).randint(2**31))


def _threads(n_jobs: int | None) -> int:
    """As in scikit-learn: -1 is every core, and -2 all but one."""
    if n_jobs == 0:
        raise ArgumentError("n_jobs is 0; use -1 for every core")
    return (
        1
        if n_jobs is None
        else n_jobs
        if n_jobs > 0
        else max(1, lib.pautoml_core_count() + 1 + n_jobs)
    )


def _target_name(X: Any, y: Any) -> str:
    """A column of this name is no feature, so it may be shared only with the target itself."""
    given, names = getattr(y, "name", None), _columns.names_of(X)
    name = given if isinstance(given, str) and given else "target"
    if names is None:
        names = _columns.positional_names(X.shape[1]) if getattr(X, "ndim", 0) == 2 else []
    elif name == given and name in names:
        column = _columns.column_of(X, names.index(name))
        if np.array_equal(np.asarray(column, object), np.asarray(y, object)):
            return name
    while name in names:
        name += "_"
    return name


class Fitting:
    def __init__(
        self, estimator: "PersonalizedEstimator", data: Data, is_survey: bool = False
    ) -> None:
        self._estimator = estimator
        candidates = estimator.estimators
        self.catalog = candidates if isinstance(candidates, Catalog | None) else Catalog(candidates)
        self.X = self._features(data.X, min_rows=2)
        self.targets, self.task, X = self._read(data)
        is_learned = isinstance(estimator.metric, Preference)
        metric = None if is_learned else estimator.metric
        self.consider = [
            metric_name(m, self.task, self.targets) for m in _as_list(estimator.consider)
        ]
        objective = make_objective(metric, estimator.require or (), self.task, self.targets)
        is_timed = estimator.max_trials is None and not is_survey
        self._create_search(X, estimator.time_budget if is_timed else math.inf)
        self.search.set_objective(objective)
        if is_learned:
            self.search.set_preference(estimator.metric)
        self._configure()
        if data.incumbent is not None:
            pool = self.search.pool
            pool.set_incumbent(self.targets.as_predictions(data.incumbent)[pool.rows])

    def _features(self, X: Any, min_rows: int = 1) -> Any:
        return _columns.as_table(X, min_rows) if self.catalog is None else indexable(X)[0]

    def _read(self, data: Data) -> tuple[Targets, Task, Any]:
        X, y, weights, cv = self.X, flat(data.y, warn=True), data.sample_weight, self._estimator.cv
        check_consistent_length(X, y)
        if data.X_val is not None or data.y_val is not None:
            if data.X_val is None or data.y_val is None:
                raise ArgumentError("give both X_val and y_val, or neither")
            if not (cv is None and data.groups is None and data.times is None):
                raise ArgumentError("X_val is the split; leave out cv, groups and times")
            X_val, y_val = self._features(data.X_val), flat(data.y_val, warn=True)
            check_consistent_length(X_val, y_val)
            cv = [(np.arange(len(y)), len(y) + np.arange(len(y_val)))]
            if weights is not None or data.sample_weight_val is not None:
                weights = stack(_weights(weights, y), _weights(data.sample_weight_val, y_val))
            X, y = stack(X, X_val), stack(y, y_val)
        targets = self._estimator._targets(y, str(getattr(data.y, "dtype", "")) == "category")
        if weights is not None:
            targets.set_weights(weights)
        if data.class_shares is not None:
            targets.set_shares(data.class_shares)
        task = targets.task(data.pos_label)
        task.set_target_name(_target_name(self.X, data.y))
        if data.groups is not None:
            task.set_groups(codes_of(data.groups, "groups"))
        if data.times is not None:
            task.set_times(times_of(data.times))
        if data.cohorts is not None:
            task.set_cohorts(codes_of(data.cohorts, "cohorts"))
        set_split(task, cv, X, targets, data.groups)
        return targets, task, X

    def _create_search(self, X: Any, seconds: float) -> None:
        estimator, targets = self._estimator, self.targets
        seed = _seed(estimator.random_state)
        self.search: Search
        self._trainer = None
        if self.catalog is None:
            self.search = AutoML(Table(X, estimator.column_types), self.task, seconds, seed)
            return
        if len(getattr(X, "shape", ())) == 2:
            self.task.set_feature_count(X.shape[1])
        self.search = Search(self.task, self.catalog.space(), seed)
        if math.isfinite(seconds):
            self.search.set_time_budget(seconds)
        classes = [] if targets.classes is None else list(targets.classes)
        self._trainer = CatalogTrainer(self.catalog, X, targets.values, targets.weights, classes)

    def _configure(self) -> None:
        estimator, search = self._estimator, self.search
        search.set_threads(_threads(estimator.n_jobs))
        search.set_policy(estimator.policy)
        if estimator.max_trials is not None:
            search.set_trial_budget(max(estimator.max_trials, 0))
        if estimator.refit:
            search.set_refit(True)
        if (matrix := estimator.matrix) is not None:
            search.set_matrix(matrix if isinstance(matrix, Matrix) else Matrix.load(matrix))

    def run(self, client: Any) -> None:
        if self._trainer is None:
            self.search.run(client=client)
            return
        # Jobs share the cores already, and a poor configuration is expected not to converge.
        with (
            threadpool_limits(1 if self.search._slots > 1 else None, "blas"),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.search.run(self._trainer, client=client, catch=(Exception,))


def _weights(given: Any, y: Any) -> Any:
    weights = np.ones(len(y)) if given is None else flat(given)
    check_consistent_length(weights, y)
    return weights


def _as_list(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]

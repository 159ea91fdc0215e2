"""scikit-learn estimators that search for the best model under your metric, or learn the metric."""

import traceback
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _columns, asking
from ._columns import ColumnType
from ._ffi import Floats, Path
from ._fitting import Data, Fitting
from ._progress import Bar
from ._targets import Targets
from .automl import AutoML
from .catalog import STEP, Candidates, Catalog
from .ensemble import Ensemble
from .errors import ArgumentError, MismatchError, NoModelError, StateError
from .matrix import Matrix
from .model import Model
from .preference import Judge, Preference
from .search import Search, Watcher
from .segments import Mode, Segments
from .selection import Policy
from .solution import Prediction
from .space import Config

# Notes in a model's file. The command reads the first two.
TRAINING_NOTE, POSITIVE_NOTE, LABEL_TYPE_NOTE = "training", "positive", "python.labels"


def _typed(word: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(word)
    return word


class PersonalizedEstimator(BaseEstimator):
    """Finds the best ensemble and decision rule for a metric, given or learned from answers.

    Parameters
    ----------
    metric : name, function, scorer, Metric, Objective or Preference, default=None
        What to optimise. None is log loss or RMSE.
    judge : "ask" or function, default=None
        Learns the metric from up to `questions` choices between two outcomes. "ask" puts them
        to you, in the terminal or notebook. A function takes a `Question` and answers it.
    questions : int, default=10
    require : list of str, default=None
        Hard limits, such as "recall>=0.9", to hold on new rows with 95% confidence.
    consider : list, default=None
        More metrics for questions and limits: "latency", "size", "gap:recall", or functions.
    question_mode : "default" or "paper", default="default"
    time_budget : float, default=10
        Seconds, not counting the time that a judge takes.
    max_trials : int, default=None
        Replaces the time budget, and makes a fit reproducible.
    cv : int, float, splitter or list of (train, test), default=None
        Folds, a share to hold out, or your own split. None follows the size and the budget.
    refit : bool, default=False
        Trains each chosen configuration again on every row, in place of its fold models.
    estimators : dict or Catalog, default=None
        Your own estimators and their ranges, in place of the default learners.
    matrix : Matrix or path, default=None
        Results on past datasets, to start from.
    policy : "default", "oboe", "qr", "portfolio" or "random", default="default"
    column_types : dict, default=None
        "number", "category", "date" or "text" by column, where the dtype does not tell.
    n_jobs : int, default=-1
    random_state : int, RandomState or None, default=0
    verbose : bool, default=None
        Whether to show a progress bar. None shows one for long work that someone is watching.
    callback : function, default=None
        Takes a `Progress` about ten times a second. Returning True stops the search.

    Attributes
    ----------
    leaderboard_ : DataFrame
        Every trial, best first.
    best_config_ : dict
        The best single configuration.
    preference_ : Preference or None
        The learned metric. Give it as `metric` to use it again.
    model_ : Model or Ensemble
    interrupted_ : bool
        Whether Ctrl-C ended the search.
    search_ : Search
        It is left out of pickles.
    """

    def __init__(
        self,
        metric: Any = None,
        *,
        judge: Literal["ask"] | Judge | None = None,
        questions: int = 10,
        require: Sequence[str] | None = None,
        consider: Sequence[Any] | None = None,
        question_mode: Mode = "default",
        time_budget: float = 10,
        max_trials: int | None = None,
        cv: Any = None,
        refit: bool = False,
        estimators: Candidates | Catalog | None = None,
        matrix: Matrix | Path | None = None,
        policy: Policy = "default",
        column_types: Mapping[str, ColumnType] | None = None,
        n_jobs: int | None = -1,
        random_state: Any = 0,
        verbose: bool | None = None,
        callback: Watcher | None = None,
    ) -> None:
        self.metric = metric
        self.judge = judge
        self.questions = questions
        self.require = require
        self.consider = consider
        self.question_mode = question_mode
        self.time_budget = time_budget
        self.max_trials = max_trials
        self.cv = cv
        self.refit = refit
        self.estimators = estimators
        self.matrix = matrix
        self.policy = policy
        self.column_types = column_types
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.callback = callback

    def _targets(self, y: NDArray[Any], is_categorical: bool) -> Targets:
        raise NotImplementedError

    def _adopt(self, model: Model) -> None:
        raise NotImplementedError

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Any = None,
        times: Any = None,
        cohorts: Any = None,
        pos_label: Any = None,
        class_shares: Mapping[Any, float] | None = None,
        incumbent: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: ArrayLike | None = None,
        client: Any = None,
    ) -> Self:
        """Searches, and keeps the best solution. After Ctrl-C, that is the best so far.

        Parameters
        ----------
        X, y, sample_weight
            Rows are matched by position, whatever their index.
        groups, times
            Rows of a group stay on one side of a fold, and no row trains for an earlier one.
        cohorts
            Each row's group of people, for the "gap:" metrics.
        pos_label
            The class that "recall" and the like are about. It is 1 of 0 and 1, or else the rarer.
        class_shares
            Each class's share in real use, if the rows were downsampled.
        incumbent
            What the model in use today predicts, to set questions and estimates against.
        X_val, y_val, sample_weight_val
            A validation set, in place of `cv`.
        client
            A Dask client, on whose workers the jobs run.
        """
        if y is None:
            raise ArgumentError("fit requires y to be passed, but the target y is None")
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        data = Data(
            X,
            y,
            sample_weight,
            groups,
            times,
            cohorts,
            pos_label,
            class_shares,
            incumbent,
            X_val,
            y_val,
            sample_weight_val,
        )
        fitting = Fitting(self, data)
        validate_data(self, fitting.X, fitting.targets.values, skip_check_array=True)
        self.search_: Search = fitting.search
        self._considered = fitting.consider
        self.interrupted_ = False
        try:
            self._run(fitting, client)
        except KeyboardInterrupt:
            self.interrupted_ = True
        finally:
            # The answers and the trials are kept even if no model comes of them.
            self.preference_: Preference | None = self.search_.preference
            self.leaderboard_: pd.DataFrame = self.search_.leaderboard()
        try:
            self._keep_solution(fitting)
        except NoModelError:
            if self.interrupted_:
                raise KeyboardInterrupt from None
            raise
        self._warn()
        return self

    def _run(self, fitting: Fitting, client: Any) -> None:
        judge = asking.ask if self.judge == "ask" else self.judge
        if not (judge is None or callable(judge)):
            raise ArgumentError(f"judge is {judge!r}; give 'ask', or a function of a question")
        with closing(Bar(self.verbose, "Searching", self.callback)) as bar:
            fitting.search.set_progress(bar)
            if judge is not None:
                questions = max(self.questions, 0)
                fitting.search.set_judge(
                    bar.hidden_from(judge), questions, self.question_mode, fitting.consider
                )
            fitting.run(client)

    def _keep_solution(self, fitting: Fitting) -> None:
        search, classes = fitting.search, fitting.targets.classes
        self.model_: Model | Ensemble
        if isinstance(search, AutoML):
            self.model_ = search.model()
            trials, rows = search.progress.trials, len(fitting.task)
            self.model_.set_note(
                TRAINING_NOTE, f"{trials:,} trials on {rows:,} rows, in {search.folds}."
            )
            if classes is not None:
                self.model_.set_note(LABEL_TYPE_NOTE, classes.dtype.str)
            if classes is not None and len(classes) == 2:
                self.model_.set_note(
                    POSITIVE_NOTE, fitting.task.classes[fitting.task.positive_class]
                )
        else:
            self.model_ = Ensemble(*search.solution())
        if classes is not None:
            self.classes_ = classes
        best = Config(self.leaderboard_["config"].iloc[0])
        if fitting.catalog is None:
            self.best_config_ = {key: _typed(word) for key, word in best.items()}
        else:
            self.best_config_ = {STEP: best[STEP]} | fitting.catalog.parameters(best)

    def _warn(self) -> None:
        if self.interrupted_:
            warnings.warn("The search was interrupted; keeping the best so far.", stacklevel=3)
        if (exception := self.search_.first_exception) is not None:
            failed = (self.leaderboard_["state"] == "failed").sum()
            trace = "".join(traceback.format_exception(exception))
            message = f"{failed} of {len(self.leaderboard_)} trials failed. The first:\n{trace}"
            warnings.warn(message, FitFailedWarning, stacklevel=3)
            # Its frames hold a copy of the training rows.
            self.search_.first_exception = None

    def _predict(self, X: Any, decides: bool = False) -> Prediction:
        if "model_" not in vars(self):
            check_is_fitted(self)
        model = self.model_
        if isinstance(model, Ensemble):
            return model.predict(validate_data(self, X, reset=False, skip_check_array=True))
        numbers = model._plain_numbers(X)
        # scikit-learn's checks take longer than a few rows do, so they run only if they may object.
        if (numbers is None or "feature_names_in_" in vars(self)) and not _columns.is_frame(X):
            X = validate_data(self, _columns.as_table(X), reset=False, skip_check_array=True)
        return model._predict(X, numbers, decides)

    @property
    def estimates_(self) -> pd.DataFrame:
        """Metrics as they are expected on new rows, with 95% intervals."""
        check_is_fitted(self)
        return self.model_.solution.estimates

    @property
    def ensemble_(self) -> pd.DataFrame:
        """The configurations that predictions come from, and their weights."""
        check_is_fitted(self)
        members = pd.DataFrame(self.model_.solution.members).groupby("config", as_index=False)
        return members["weight"].sum().sort_values("weight", ascending=False, ignore_index=True)

    def _live_search(self) -> Search:
        check_is_fitted(self)
        if "search_" not in vars(self):
            raise StateError("this needs the search, which is not saved or pickled; fit again")
        return self.search_

    def segments(self) -> Segments:
        """The outcomes that the models found can give, by their decision rule."""
        return Segments(self._live_search().pool, "default", self._considered)

    def importance(self, seconds: float = 2) -> pd.Series:
        """How much log loss or RMSE rises when a column is shuffled, on held-out rows."""
        search = self._live_search()
        if not isinstance(search, AutoML):
            raise StateError(
                "for your own estimators, use sklearn.inspection.permutation_importance"
            )
        return search.importance(seconds).sort_values(ascending=False)

    def save(self, path: Path) -> None:
        """Writes the model file that the command, C, Rust and Julia read."""
        check_is_fitted(self)
        if not isinstance(self.model_, Model):
            raise StateError("only the default learners have a model file; pickle this estimator")
        self.model_.save(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        """A fitted estimator from a model file of any language, or of the command."""
        estimator, model = cls(), Model.load(path)
        estimator._adopt(model)
        names = list(model.columns)
        estimator.model_, estimator.preference_ = model, model.preference
        estimator.n_features_in_ = len(names)
        if names != _columns.positional_names(len(names)):
            estimator.feature_names_in_ = np.array(names, object)
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.non_deterministic = self.max_trials is None
        given = self.estimators
        if given is None:
            tags.input_tags.allow_nan = tags.input_tags.string = True
        elif isinstance(given, Mapping):
            estimators = [
                entry[0] if isinstance(entry, tuple) else entry for entry in given.values()
            ]
            inputs = [get_tags(e).input_tags for e in estimators if hasattr(e, "__sklearn_tags__")]
            tags.input_tags.allow_nan = any(tag.allow_nan for tag in inputs)
            tags.input_tags.sparse = any(tag.sparse for tag in inputs)
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "search_"}


class PersonalizedClassifier(ClassifierMixin, PersonalizedEstimator):
    __doc__ = PersonalizedEstimator.__doc__

    def _targets(self, y: NDArray[Any], is_categorical: bool) -> Targets:
        return Targets.of_labels(y, is_categorical)

    def _adopt(self, model: Model) -> None:
        """Labels get the type that they had, or else the one that pandas would read them as."""
        names, dtype = model.classes, model.note(LABEL_TYPE_NOTE)
        if not names:
            raise MismatchError("this model predicts numbers; load it with PersonalizedRegressor")
        typed = [_typed(name) for name in names]
        if dtype in (None, "|b1") and {name.lower() for name in names} == {"false", "true"}:
            self.classes_ = np.array([name.lower() == "true" for name in names])
        elif dtype is not None:
            self.classes_ = np.array(names).astype(dtype)
        elif all(not isinstance(v, str) and str(v) == n for v, n in zip(typed, names, strict=True)):
            self.classes_ = np.array(typed)
        else:
            self.classes_ = np.array(names, object)

    def predict(self, X: Any) -> NDArray[Any]:
        """Classes under the decision rule, which need not be the most probable ones."""
        decisions = self._predict(X, decides=True).decisions
        return self.classes_[decisions]

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self._predict(X).values


class PersonalizedRegressor(RegressorMixin, PersonalizedEstimator):
    __doc__ = PersonalizedEstimator.__doc__

    def _targets(self, y: NDArray[Any], is_categorical: bool) -> Targets:
        return Targets.of_numbers(y)

    def _adopt(self, model: Model) -> None:
        if model.classes:
            raise MismatchError("this model predicts classes; load it with PersonalizedClassifier")

    def predict(self, X: Any) -> Floats:
        return self._predict(X).values

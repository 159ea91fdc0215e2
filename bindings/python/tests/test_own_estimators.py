import pickle

import numpy as np
import pandas as pd
import pautoml
import pytest
from helpers import classifier, regressor
from pautoml import Catalog, Range, oboe
from scipy import sparse, stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


class Broken(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        raise ZeroDivisionError("no fit today")


def test_ranges_are_searched(amounts):
    estimators = {
        "ridge": (Ridge(alpha=1e4), {"alpha": stats.loguniform(1e-2, 1e4)}),
        "tree": (DecisionTreeRegressor(), {"max_depth": Range(1, 4), "max_features": [None, 0.5]}),
    }
    model = regressor(estimators=estimators, max_trials=12).fit(*amounts)
    assert model.best_config_["model"] == "ridge"
    assert model.best_config_["alpha"] < 100
    assert model.score(*amounts) > 0.95
    X = amounts[0]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_a_pipeline_is_searched_on_text_with_weights(customers):
    comments = customers[0]["comment"].dropna().tolist()
    moods = ["cross" if "awful" in comment else "glad" for comment in comments]
    pipeline = Pipeline([("words", TfidfVectorizer()), ("last", MultinomialNB())])
    ranges = {"words__ngram_range": [(1, 1), (1, 2)], "last": [LinearSVC(), MultinomialNB()]}
    model = classifier(estimators={"text": (pipeline, ranges)}, max_trials=4)
    model.fit(comments, moods, np.full(len(moods), 2.0))
    assert list(model.predict(["it was awful", "it was fine"])) == ["cross", "glad"]
    assert model.best_config_["words__ngram_range"] in [(1, 1), (1, 2)]


def test_sparse_rows_a_rare_class_and_refits(binary):
    X, y = sparse.coo_array(binary[0]), np.array(["no", "yes"])[binary[1]].astype(object)
    y[0] = "lone"
    linear = LogisticRegression(class_weight={"yes": 2})
    model = classifier(estimators={"linear": linear, "svm": LinearSVC()}, refit=True).fit(X, y)
    assert model.predict_proba(X).shape == (600, 3)
    assert model.score(X, y) > 0.8
    assert all(member.fold is None for member in model.model_.solution.members)


def test_a_trial_budget_gives_the_same_model_on_threads(binary):
    tree = DecisionTreeClassifier(max_features=2), {"min_samples_leaf": range(1, 50)}
    first, second = (
        classifier(estimators={"tree": tree}, max_trials=6, n_jobs=2).fit(*binary) for _ in range(2)
    )
    np.testing.assert_array_equal(first.predict_proba(binary[0]), second.predict_proba(binary[0]))


def test_a_failure_comes_with_its_traceback(amounts):
    with pytest.warns(FitFailedWarning, match=r"(?s)1 of 2 trials.*in fit.*no fit today"):
        regressor(estimators={"broken": Broken(), "ridge": Ridge()}).fit(*amounts)
    with pytest.raises(pautoml.NoModelError, match="no fit today") as caught:
        regressor(estimators={"broken": Broken()}).fit(*amounts)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_pair_of_bounds_is_not_taken_for_two_choices():
    with pytest.raises(ValueError, match="Range"):
        Catalog({"ridge": (Ridge(), {"alpha": (0.1, 10)})})


def test_a_matrix_is_built_and_resumed(binary, tmp_path):
    X, y = binary
    grid = Catalog({"tree": (DecisionTreeClassifier(), {"max_depth": [1, 2, 3]})}, grid=True)
    template, path = classifier(estimators=grid), tmp_path / "matrix"
    first = pautoml.build_matrix(template, {"a": (X, y)}, ["log_loss", "accuracy"], path=path)
    second = pautoml.build_matrix(template, {"a": (X, y), "b": lambda: (X[:99], y[:99])}, path=path)
    assert second.losses("accuracy").notna().to_numpy().sum() == 6
    assert second.seconds().loc["a"].equals(first.seconds().loc["a"])
    assert second.shape_of("b") == (99, 6, 2)


def test_oboes_catalog_has_its_published_columns():
    starts = oboe.OboeCatalog().space().starts
    assert pd.Series([config["model"] for config in starts.values()]).value_counts().to_dict() == {
        "AB": 10, "DT": 14, "ExtraTrees": 30, "GBT": 28, "GNB": 1, "KNN": 16, "Logit": 32,
        "MLP": 12, "Perceptron": 1, "RF": 30, "kSVM": 36, "lSVM": 9,
    }  # fmt: skip
    assert (
        "{'algorithm': 'AB', 'hyperparameters': {'n_estimators': 50, 'learning_rate': 1}}" in starts
    )
    assert "{'algorithm': 'GNB', 'hyperparameters': {}}" in starts


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "error::FutureWarning")
def test_each_of_oboes_families_fits_a_frame_of_three_classes(customers):
    catalog, X, y = oboe.OboeCatalog(), customers[0][:30], np.arange(30) % 3
    firsts = {config["model"]: config for config in reversed(catalog.space().starts.values())}
    for config in firsts.values():
        assert catalog.build(config).fit(X, y).predict(X).shape == (30,)


def test_a_file_in_oboes_layout_steers_its_catalog(binary, tmp_path):
    names = list(oboe.OboeCatalog().space().starts)
    losses = pd.DataFrame(0.3 + 0.05 * np.random.default_rng(0).random((12, 219)), columns=names)
    best = "{'algorithm': 'KNN', 'hyperparameters': {'n_neighbors': 9, 'p': 2}}"
    losses[best] -= 0.25
    losses.to_csv(tmp_path / "errors.csv")
    matrix = oboe.load_matrix(tmp_path / "errors.csv")
    model = classifier(estimators=oboe.OboeCatalog(), matrix=matrix, max_trials=1).fit(*binary)
    assert list(model.leaderboard_["name"]) == [best]

"""XGBoost, LightGBM and NumPy bring their own libxgboost, OpenMP and OpenBLAS to the process."""

import subprocess
import sys

import pytest

PROGRAM = """
import {imports}
import numpy as np

X = np.random.default_rng(0).normal(size=(300, 4))
y = (X[:, 0] * X[:, 1] > 0).astype(int)

def ours():
    catalog = pautoml.Space()
    for learner in "xgboost", "kernel":
        catalog.add_start("model=" + learner)
    task = pautoml.Task.classification(y, 2)
    task.set_fold_count(2)
    search = pautoml.AutoML(pautoml.Table(X), task, catalog=catalog)
    search.set_trial_budget(2)
    search.set_threads(2)
    search.run()
    assert list(search.leaderboard()["state"]) == ["finished"] * 2
    return search.model().predict(X).values

first = ours()
theirs = {{
    "xgboost": xgboost.XGBClassifier(n_estimators=20, n_jobs=1),
    "lightgbm": lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1),
}}
assert theirs["xgboost"].fit(X, y).get_booster().get_dump()
model = pautoml.PersonalizedClassifier(estimators=theirs, max_trials=2, cv=2, n_jobs=2).fit(X, y)
assert list(model.leaderboard_["state"]) == ["finished"] * 2 and model.score(X, y) > 0.8
assert np.allclose(np.linalg.inv(X.T @ X) @ X.T @ X, np.eye(4))
assert np.array_equal(ours(), first)
"""


@pytest.mark.parametrize("imports", ["pautoml, xgboost, lightgbm", "lightgbm, xgboost, pautoml"])
def test_one_process_holds_them_all(imports):
    subprocess.run([sys.executable, "-c", PROGRAM.format(imports=imports)], check=True)

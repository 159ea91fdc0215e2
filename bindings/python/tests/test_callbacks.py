"""Exceptions, Ctrl-C and the GIL. Budgets are long, so a test that ends at all has stopped."""

import contextlib
import signal
import sys
import threading
import traceback

import numpy as np
import pautoml
import pytest
from helpers import classifier, judge_of_costs, regressor
from pautoml._ffi import NULL
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LogisticRegression, Ridge
from test_handles import shift, toy_search

ENDLESS = 10**6


class Oops(Exception):
    pass


def explode(*_):
    raise Oops


def press_control_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.mark.parametrize(
    "settings",
    [
        {"metric": pautoml.Metric(explode, greater_is_better=True)},
        {"metric": pautoml.Objective.custom("mine", ["f1"], explode)},
        {"callback": explode},
        {"judge": explode, "max_trials": 2},
    ],
    ids=["metric", "objective", "callback", "judge"],
)
@pytest.mark.parametrize("own", [False, True])
def test_an_exception_comes_back_with_its_traceback(binary, settings, own, capfd):
    estimators = {"linear": (LogisticRegression(), {"C": pautoml.Range(0.1, 9.0)})} if own else None
    with pytest.raises(Oops) as caught:
        classifier(**{"max_trials": ENDLESS, "estimators": estimators} | settings).fit(*binary)
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "explode"
    assert capfd.readouterr().err == ""


def test_a_trainers_exception_leaves_the_search_able_to_go_on():
    search = toy_search(3)
    with pytest.raises(Oops):
        search.run(explode)
    search.run(shift)
    assert (search.leaderboard()["state"] == "finished").all()


def test_answers_outlast_a_judge_that_fails(binary):
    model = classifier(judge=lambda q: "left" if q.number < 3 else "perhaps")
    with pytest.raises(ValueError, match="'perhaps' is no answer"):
        model.fit(*binary)
    assert model.preference_.judgements == 2


def test_a_callback_can_stop_the_search(binary):
    model = classifier(max_trials=ENDLESS, callback=lambda progress: progress.trials >= 2)
    assert model.fit(*binary).search_.progress.trials == 2


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_control_c_keeps_the_best_so_far(binary, n_jobs):
    def press_once(progress):
        if progress.best_trial is not None and presser.ident is None:
            presser.start()

    presser = threading.Timer(0.01, press_control_c)
    model = classifier(
        lambda a, b: np.mean(a == b), max_trials=ENDLESS, n_jobs=n_jobs, callback=press_once
    )
    with pytest.warns(UserWarning, match="interrupted"):
        model.fit(*binary)
    assert model.interrupted_ and model.score(*binary) > 0.8
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


class Endless(RegressorMixin, BaseEstimator):
    ended = threading.Event()

    def fit(self, X, y):
        try:
            press_control_c()
            while True:
                threading.Event().wait(0.01)
        finally:
            self.ended.set()


def test_control_c_does_not_wait_for_an_estimator(amounts):
    with pytest.warns(UserWarning, match="interrupted"):
        model = regressor(estimators={"ridge": Ridge(), "endless": Endless()}).fit(*amounts)
    assert model.score(*amounts) > 0.9
    assert Endless.ended.wait(60)


def test_control_c_before_any_model_is_raised(amounts):
    with pytest.raises(KeyboardInterrupt):
        regressor(estimators={"endless": Endless()}).fit(*amounts)


def test_control_c_ends_a_prompt_and_keeps_the_answers(binary):
    def judge(question):
        if question.number == 3:
            press_control_c()
            threading.Event().wait(600)
        return judge_of_costs(5)(question)

    with pytest.warns(UserWarning, match="interrupted"):
        assert classifier(judge=judge).fit(*binary).preference_.judgements == 2


def test_native_work_releases_the_gil(binary):
    """With this interval Python never takes the GIL away, so only a release lets `cancel` run."""
    X, y = binary
    search = pautoml.AutoML(pautoml.Table(X), pautoml.Task.classification(y, 2), seconds=ENDLESS)
    canceller, interval = threading.Timer(0.2, search.cancel), sys.getswitchinterval()
    search._set("progress", NULL, NULL)  # A callback would let other threads in too.
    sys.setswitchinterval(ENDLESS / 1000)
    try:
        canceller.start()
        with contextlib.suppress(pautoml.NoModelError):
            search.run()
    finally:
        sys.setswitchinterval(interval)
    assert search.progress.share < 1

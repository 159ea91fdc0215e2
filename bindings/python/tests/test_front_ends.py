import io
import sys

import matplotlib
import numpy as np
import pautoml
import pytest
from helpers import classifier, regressor
from jupyter_client.manager import start_new_kernel

matplotlib.use("Agg")


def test_questions_are_answered_in_a_terminal(binary, monkeypatch, capsys):
    X, y = binary
    monkeypatch.setattr(sys, "stdin", io.StringIO("l\nwhat?\nd\nR\nu\nt\n"))
    model = classifier(judge="ask").fit(X, np.array(["fine", "fraud\x1b[2J"])[y])
    shown = capsys.readouterr().out
    assert model.preference_.judgements == 2
    assert "Question 3. Which would you rather have" in shown and "held out" in shown
    assert "fraud" in shown and "\x1b" not in shown


NOTEBOOK_CELL = """
import numpy as np, pautoml
rng = np.random.default_rng(0)
X = rng.normal(size=(400, 2))
y = np.where(X[:, 0] + rng.normal(size=400) > 1, "<b>ill</b>", "well")
model = pautoml.PersonalizedClassifier(judge="ask", questions=2, max_trials=2, cv=2).fit(X, y)
assert model.preference_.judgements == 2
"""


def test_questions_are_answered_in_a_notebook():
    manager, client = start_new_kernel()
    messages = []
    try:
        reply = client.execute_interactive(
            NOTEBOOK_CELL,
            allow_stdin=True,
            stdin_hook=lambda _: client.input("left"),
            output_hook=messages.append,
            timeout=300,
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok"
    pages = [m["content"]["data"]["text/html"] for m in messages if m["msg_type"] == "display_data"]
    assert len(pages) == 2
    assert "&lt;b&gt;ill" in pages[0] and "<b>ill" not in pages[0]


def test_a_progress_bar_shows_on_request(binary, capsys):
    classifier(verbose=True).fit(*binary)
    assert "Searching" in capsys.readouterr().err


def test_the_trade_off_plot_marks_the_fitted_rule(binary):
    model = classifier("f1").fit(*binary)
    curve, fitted = pautoml.plot_tradeoff(model, "recall", "precision").lines
    assert len(curve.get_xdata()) > 10
    assert fitted.get_xdata()[0] == pytest.approx(model.estimates_.loc["recall", "value"])


def test_a_regression_is_plotted(amounts):
    model = regressor().fit(*amounts)
    assert pautoml.plot_progress(model).lines[0].get_ydata()[-1] == model.leaderboard_["loss"].min()
    assert pautoml.plot_tradeoff(model).get_xlabel() in model.segments().metrics

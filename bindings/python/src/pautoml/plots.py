"""Plots of a fitted estimator. They need matplotlib."""

from typing import Any

from .errors import ArgumentError
from .estimators import PersonalizedEstimator


def _axes(ax: Any) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(layout="constrained")[1] if ax is None else ax


def plot_progress(estimator: PersonalizedEstimator, ax: Any = None) -> Any:
    """Each finished trial's loss by when it ended, and the best so far. Returns the axes."""
    board = estimator.leaderboard_
    trials = board[board["state"] == "finished"].sort_values("ended_at")
    # Losses on samples of different sizes do not compare, so each size has its own best.
    best = trials.groupby("row_share")["loss"].cummin()
    ax = _axes(ax)
    ax.scatter(trials["ended_at"], trials["loss"], s=14, color="0.6", label="trial")
    ax.step(trials["ended_at"], best, where="post", label="best so far")
    objective = estimator.model_.solution.objective
    ax.set_xlabel("seconds")
    ax.set_ylabel(f"loss under {objective}", parse_math=False)
    ax.legend()
    return ax


def plot_tradeoff(
    estimator: PersonalizedEstimator, x: str | None = None, y: str | None = None, ax: Any = None
) -> Any:
    """What other decision rules would give on held-out rows, and the fitted one. Returns the axes.

    `x` and `y` are metrics. They start as the two that the decision rule trades.
    """
    segments = estimator.segments()
    outcomes, expected = segments.to_frame(), estimator.estimates_["value"]
    shared = outcomes.columns.intersection(expected.index)
    gaps = (outcomes[shared] - expected[shared]) / outcomes[shared].std()
    nearest = int((gaps**2).sum(axis=1).idxmin())
    curve = segments.curve(nearest)
    x, y = x or curve.columns[0], y or curve.columns[1]
    for metric in x, y:
        if metric not in outcomes:
            raise ArgumentError(f"{metric!r} is not among {list(outcomes)}; add it to `consider`")
    ax = _axes(ax)
    ax.plot(outcomes.loc[curve.index, x], outcomes.loc[curve.index, y], ".-", label="other rules")
    fitted = [expected.get(metric, outcomes.loc[nearest, metric]) for metric in (x, y)]
    ax.plot(*fitted, "*", markersize=16, label="fitted")
    if segments.incumbent is not None:
        ax.plot(*outcomes.loc[segments.incumbent, [x, y]], "s", label="incumbent")
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.legend()
    return ax

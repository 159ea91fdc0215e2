"""Simulated judges. Each has a true utility: a score near 1, or minus a loss for regression."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from preference.pools import Stored

# A class needs this many rows before a judge singles it out.
LEAST_ROWS = 20


@dataclass(frozen=True)
class Judge:
    name: str
    metrics: list[str]
    utility: Callable[..., float]
    held_out: bool = False


def kind_of(stored: Stored) -> str:
    return {0: "regression", 2: "binary"}.get(stored.classes, "multiclass")


def shortfall(value: float, floor: float) -> float:
    return max(0.0, floor - value)


def plain(metric: str, sign: int = 1) -> Judge:
    return Judge(metric, [metric], lambda value: sign * value)


def cost(name: str, miss: float, share: float) -> Judge:
    """One minus the cost, as a share of the cost of getting every row wrong."""
    worst = miss * share + 1 - share
    return Judge(name, ["missed", "false_alarms"], lambda m, f: 1 - (miss * m + f) / worst)


def f_score(precision: float, recall: float, beta: float) -> float:
    return (1 + beta**2) * precision * recall / max(beta**2 * precision + recall, 1e-300)


def reachable_precision(stored: Stored, positive: int) -> float:
    """That of flagging the likeliest rows, as many as are positive, to the nearest 5%."""
    is_positive = stored.truth == positive
    likeliest = np.argsort(-stored.predictions[:, :, positive].mean(axis=0))[: is_positive.sum()]
    return float(np.round(20 * is_positive[likeliest].mean()) / 20)


def binary(share: float, precision: float) -> list[Judge]:
    both = ["precision", "recall"]
    return [
        cost("miss costs 10", 10, share),
        cost("false alarm costs 3", 1 / 3, share),
        Judge("F0.5", both, lambda p, r: f_score(p, r, 0.5)),
        Judge("F2", both, lambda p, r: f_score(p, r, 2)),
        *map(plain, ["f1", "accuracy", "balanced_accuracy", "mcc"]),
        Judge("recall floor", both, lambda p, r: p - 5 * shortfall(r, 0.9)),
        Judge("precision floor", both, lambda p, r: r - 5 * shortfall(p, precision)),
        Judge(
            "cap on flagged",
            ["recall", "flagged"],
            lambda r, f: r - 3 * shortfall(0.75, f / share),
        ),
    ]


def classes_by_size(counts: list[int]) -> list[int]:
    return [int(label) for label in np.argsort(counts) if counts[label] >= LEAST_ROWS]


def multiclass(counts: list[int]) -> list[Judge]:
    by_size = classes_by_size(counts)
    rare, middle, common = by_size[0], by_size[len(by_size) // 2], by_size[-2]
    worst = 1 + 9 * counts[rare] / sum(counts)
    return [
        *map(plain, ["accuracy", "balanced_accuracy", "f1"]),
        Judge(
            "one class's miss costs 10",
            ["accuracy", f"missed:{rare}"],
            lambda a, m: 1 - (1 - a + 9 * m) / worst,
        ),
        Judge(
            "one class's F2",
            [f"precision:{middle}", f"recall:{middle}", "accuracy"],
            lambda p, r, a: 0.8 * f_score(p, r, 2) + 0.2 * a,
        ),
        Judge(
            "one class's recall floor",
            ["accuracy", f"recall:{common}"],
            lambda a, r: a - 3 * shortfall(r, 0.9),
        ),
    ]


def regression() -> list[Judge]:
    return [
        plain("rmse", -1),
        plain("mae", -1),
        Judge("shortfall costs 9", ["under", "over"], lambda u, o: -(9 * u + o)),
        Judge("overshoot costs 3", ["under", "over"], lambda u, o: -(u + 3 * o)),
        Judge(
            "squared shortfall costs 5",
            ["under_rms", "over_rms"],
            lambda u, o: -(5 * u * u + o * o),
        ),
    ]


# The judges below were written after the prior was fixed, and no constant was tuned on them.


def later_binary(share: float, precision: float) -> list[Judge]:
    rates = ["recall", "specificity"]
    return [
        cost("miss costs 50", 50, share),
        Judge("G-mean", rates, lambda r, s: math.sqrt(r * s)),
        Judge("the lower of the two rates", rates, min),
        Judge("cap on false alarms", rates, lambda r, s: r - 4 * shortfall(s, 0.93)),
        Judge(
            "F1.5 with a precision floor",
            ["precision", "recall"],
            lambda p, r: f_score(p, r, 1.5) - 2 * shortfall(p, precision - 0.03),
        ),
    ]


def later_multiclass(counts: list[int]) -> list[Judge]:
    by_size = classes_by_size(counts)
    rare, second, common = by_size[0], by_size[1], by_size[-1]
    worst = 1 + 4 * (counts[rare] + counts[second]) / sum(counts)
    return [
        Judge(
            "one class's false alarm costs 6",
            ["accuracy", f"false_alarms:{common}"],
            lambda a, f: 1 - (1 - a + 5 * f) / (6 - 5 * counts[common] / sum(counts)),
        ),
        Judge(
            "two classes' misses cost 5",
            ["accuracy", f"missed:{rare}", f"missed:{second}"],
            lambda a, m, n: 1 - (1 - a + 4 * (m + n)) / worst,
        ),
        Judge(
            "one class's recall, and macro F1",
            [f"recall:{second}", "f1"],
            lambda r, f: 0.3 * r + 0.7 * f,
        ),
    ]


def later_regression() -> list[Judge]:
    return [
        Judge("shortfall costs 2", ["under", "over"], lambda u, o: -(2 * u + o)),
        Judge("the worst twentieth", ["error_quantile:0.95"], lambda error: -error),
        Judge("large overshoots", ["over_rms", "under"], lambda o, u: -(3 * o + u)),
    ]


def judges_for(stored: Stored) -> list[Judge]:
    if stored.classes == 0:
        first, later = regression(), later_regression()
    else:
        counts = np.bincount(stored.truth.astype(int), minlength=stored.classes).tolist()
        if stored.classes > 2:
            first, later = multiclass(counts), later_multiclass(counts)
        else:
            facts = min(counts) / sum(counts), reachable_precision(stored, int(np.argmin(counts)))
            first, later = binary(*facts), later_binary(*facts)
    return first + [replace(judge, held_out=True) for judge in later]

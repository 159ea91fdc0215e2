"""Writes metric_reference.h: scikit-learn's and NumPy's values on the rows of test_metrics.c."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics as sk

ROWS = 300
Floats = NDArray[np.float64]
Values = dict[str, float]


def draws() -> Iterator[int]:
    """The sequence of `draw` in test_metrics.c."""
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield state


def make_rows(classes: int) -> tuple[Floats, Floats, Floats]:
    """Coarse numbers, so that scores and errors tie. Some weights are 0."""
    draw = draws()
    truths, weights, predictions = [], [], []
    for _ in range(ROWS):
        weights.append(next(draw) % 7 / 3)
        if classes == 0:
            truths.append(next(draw) % 200 / 4)
            predictions.append([truths[-1] * 0.75 + next(draw) % 40 / 4])
        else:
            truths.append(min(next(draw) % classes, next(draw) % classes))
            votes = [next(draw) % 5 + 1 + 2 * (k == truths[-1]) for k in range(classes)]
            predictions.append([vote / sum(votes) for vote in votes])
    return np.array(truths), np.array(predictions), np.array(weights)


def residual_values(y: Floats, v: Floats, w: Floats) -> Values:
    return {
        "mse": sk.mean_squared_error(y, v, sample_weight=w),
        "rmse": sk.root_mean_squared_error(y, v, sample_weight=w),
        "mae": sk.mean_absolute_error(y, v, sample_weight=w),
        "r2": sk.r2_score(y, v, sample_weight=w),
        "explained_variance": sk.explained_variance_score(y, v, sample_weight=w),
        "max_error": sk.max_error(y[w > 0], v[w > 0]),
    }


def regression_values(y: Floats, v: Floats, w: Floats) -> Values:
    def mean(terms: NDArray[np.float64] | NDArray[np.bool_]) -> float:
        return float(np.average(terms, weights=w))

    over, under = np.maximum(v - y, 0), np.maximum(y - v, 0)
    return residual_values(y, v, w) | {
        "relative_rmse": (1 - sk.r2_score(y, v, sample_weight=w)) ** 0.5,
        "over": mean(over),
        "under": mean(under),
        "over_rms": mean(over**2) ** 0.5,
        "under_rms": mean(under**2) ** 0.5,
        "under_share": mean(v < y),
        "over_by:2.5": mean(over > 2.5),
        "under_by:4": mean(under > 4),
        **{
            f"error_quantile:{q}": float(
                np.quantile(abs(v - y), q, weights=w, method="inverted_cdf")
            )
            for q in (0.37, 0.95, 1)
        },
    }


def one_class_values(y: Floats, p: Floats, w: Floats, label: int) -> Values:
    truth, said = y == label, p.argmax(axis=1) == label
    (_, false_alarms), (misses, hits) = sk.confusion_matrix(
        truth, said, sample_weight=w, normalize="all"
    )
    return {
        "precision": sk.precision_score(truth, said, sample_weight=w),
        "recall": sk.recall_score(truth, said, sample_weight=w),
        "specificity": sk.recall_score(~truth, ~said, sample_weight=w),
        "f1": sk.f1_score(truth, said, sample_weight=w),
        "fbeta:0.5": sk.fbeta_score(truth, said, beta=0.5, sample_weight=w),
        "jaccard": sk.jaccard_score(truth, said, sample_weight=w),
        "roc_auc": sk.roc_auc_score(truth, p[:, label], sample_weight=w),
        "average_precision": sk.average_precision_score(truth, p[:, label], sample_weight=w),
        "flagged": hits + false_alarms,
        "missed": misses,
        "false_alarms": false_alarms,
        "cost:10": 10 * misses + false_alarms,
    }


def macro_values(y: Floats, p: Floats, w: Floats) -> Values:
    said = p.argmax(axis=1)
    macro = {"average": "macro", "sample_weight": w}
    return {
        "precision": sk.precision_score(y, said, **macro),
        "recall": sk.recall_score(y, said, **macro),
        "f1": sk.f1_score(y, said, **macro),
        "fbeta:2": sk.fbeta_score(y, said, beta=2, **macro),
        "jaccard": sk.jaccard_score(y, said, **macro),
        "roc_auc": sk.roc_auc_score(y, p, multi_class="ovr", **macro),
        "average_precision": sk.average_precision_score(y, p, **macro),
    }


def classification_values(y: Floats, p: Floats, w: Floats) -> Values:
    said = p.argmax(axis=1)
    shares = np.bincount(y.astype(int), w) / w.sum()
    log_loss = sk.log_loss(y, p, sample_weight=w)
    constant_loss = sk.log_loss(y, np.tile(shares, (ROWS, 1)), sample_weight=w)
    return {
        "accuracy": sk.accuracy_score(y, said, sample_weight=w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, said, sample_weight=w),
        "balanced_error": 1 - sk.balanced_accuracy_score(y, said, sample_weight=w),
        "hamming_loss": sk.hamming_loss(y, said, sample_weight=w),
        "mcc": sk.matthews_corrcoef(y, said, sample_weight=w),
        "log_loss": log_loss,
        "relative_log_loss": log_loss / constant_loss,
        "brier": sk.brier_score_loss(y, p, sample_weight=w),
        **residual_values(y, said, w),
        **(one_class_values(y, p, w, 1) if p.shape[1] == 2 else macro_values(y, p, w)),
        **{f"{name}:0": value for name, value in one_class_values(y, p, w, 0).items()},
    }


def main() -> None:
    lines = [
        "/* Written by metric_reference.py. */",
        "static const struct reference REFERENCES[] = {",
    ]
    for classes in (0, 2, 4):
        y, p, weights = make_rows(classes)
        plain, weighted = (
            classification_values(y, p, w) if classes else regression_values(y, p[:, 0], w)
            for w in (np.ones(ROWS), weights)
        )
        lines += [
            f'    {{{classes}, "{name}", {float(plain[name])!r}, {float(weighted[name])!r}}},'
            for name in plain
        ]
    Path(__file__).with_suffix(".h").write_text("\n".join([*lines, "};", ""]))


if __name__ == "__main__":
    main()

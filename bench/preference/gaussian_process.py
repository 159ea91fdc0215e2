"""BoTorch's PairwiseGP with EUBO, as in its tutorial, over a fixed set of segments."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from botorch.acquisition.preference import AnalyticExpectedUtilityOfBestOption
from botorch.exceptions import ModelFittingError
from botorch.fit import fit_gpytorch_mll
from botorch.models.pairwise_gp import PairwiseGP, PairwiseLaplaceMarginalLogLikelihood

from preference.arena import RIGHT, Answerer, Arena

# EUBO is taken over this many random pairs, and over the best segment's pairs with every other.
RANDOM_PAIRS = 1000


def fit(inputs: Any, comparisons: list[tuple[int, int]]) -> Any:
    shown, places = np.unique(comparisons, return_inverse=True)
    model = PairwiseGP(inputs[shown], torch.tensor(places.reshape(-1, 2)))
    with contextlib.suppress(ModelFittingError), warnings.catch_warnings(action="ignore"):
        fit_gpytorch_mll(PairwiseLaplaceMarginalLogLikelihood(model.likelihood, model))
    return model.eval()


def inputs_of(arena: Arena) -> Any:
    """The quantities that are traded, each brought into [0, 1]. The other metrics follow."""
    values = arena.values.filter(regex="^(recall|false_alarms|accuracy$|over$|under$)")
    scaled = ((values - values.min()) / (values.max() - values.min())).fillna(0)
    return torch.tensor(scaled.to_numpy())


def pairwise_gp(arena: Arena, answer: Answerer, seed: int, counts: list[int]) -> Iterator[int]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random, inputs = np.random.default_rng(seed), inputs_of(arena)
    comparisons: list[tuple[int, int]] = []
    left, right = random.choice(len(inputs), 2, replace=False).tolist()
    for count in range(1, max(counts) + 1):
        comparisons.append((right, left) if answer(left, right) == RIGHT else (left, right))
        model = fit(inputs, comparisons)
        with torch.no_grad():
            best = int(model.posterior(inputs).mean.argmax())
            drawn = random.integers(len(inputs), size=(RANDOM_PAIRS, 2)).tolist()
            pairs = [
                (a, b)
                for a, b in drawn + [[best, other] for other in range(len(inputs))]
                if a != b and (a, b) not in comparisons and (b, a) not in comparisons
            ]
            values = AnalyticExpectedUtilityOfBestOption(model)(inputs[torch.tensor(pairs)])
        left, right = pairs[int(values.nan_to_num(-np.inf).argmax())]
        if count in counts:
            yield best

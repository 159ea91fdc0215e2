"""Writes design_reference.h: SciPy's answers to the design and SVD problems that the tests pose.

python tests/meta/design_reference.py > tests/meta/design_reference.h
"""

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.linalg import qr, svdvals
from scipy.optimize import minimize

Floats = NDArray[np.float64]
COUNT, RANK = 40, 6
CANDIDATES = np.arange(1, COUNT + 1)
FEATURES = np.sin(np.outer(CANDIDATES**2, np.arange(1, RANK + 1)) + CANDIDATES[:, None])
COSTS = np.exp(2 * np.cos(CANDIDATES**2))


def minimum(costs: Floats, budget: float) -> float:
    def objective(weights: Floats) -> tuple[float, Floats]:
        information = FEATURES.T * weights @ FEATURES
        leverages = (FEATURES @ np.linalg.inv(information) * FEATURES).sum(axis=1)
        return -np.linalg.slogdet(information)[1], -leverages

    result = minimize(
        objective,
        np.full(COUNT, budget / costs.sum()),
        jac=True,
        method="SLSQP",
        bounds=[(1e-12, 1)] * COUNT,
        constraints={"type": "ineq", "fun": lambda v: budget - costs @ v, "jac": lambda _: -costs},
        options={"maxiter": 5000, "ftol": 1e-12},
    )
    assert result.success, result.message
    return float(result.fun)


def declare(name: str, values: list[float]) -> None:
    print(f"static const double {name}[] = {{{', '.join(f'{v:.12g}' for v in values)}}};")


print(f"/* Written by design_reference.py with SciPy {scipy.__version__}. */")
BUDGETS = [1.0, 6.0, 20.0]
declare("BUDGETS", BUDGETS)
declare("MINIMA_BY_COUNT", [minimum(np.ones(COUNT), budget) for budget in BUDGETS])
declare("MINIMA_BY_COST", [minimum(COSTS, budget) for budget in BUDGETS])
declare("PIVOTS", qr(FEATURES.T, pivoting=True)[2][:RANK].tolist())
declare("SINGULAR_VALUES", svdvals(FEATURES).tolist())

/* Written by design_reference.py with SciPy 1.17.1. */
static const double BUDGETS[] = {1, 6, 20};
static const double MINIMA_BY_COUNT[] = {3.02048277779, -7.73007403761, -14.5726923804};
static const double MINIMA_BY_COST[] = {1.83667617364, -8.09818175976, -13.191083488};
static const double PIVOTS[] = {4, 3, 36, 14, 5, 25};
static const double SINGULAR_VALUES[] = {5.58296133971, 5.19290030851, 4.55375622883,
                                         4.42904320749, 3.97324891164, 3.04750758973};

"""From a pandas frame to the default learners' table, and their jobs one at a time."""

from typing import Any

import numpy as np
import pandas as pd
from native import call, create


def to_table(frame: pd.DataFrame) -> Any:
    """Numeric columns become numbers, and all others categories."""
    table = create("table_create", len(frame))
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            call("table_add_numbers", table, name, column.to_numpy(np.float64), len(frame), 1)
        else:
            codes, levels = pd.factorize(column, sort=True)
            names = [str(level) for level in levels]
            call("table_add_categories", table, name, codes, len(frame), names, len(names))
    return table

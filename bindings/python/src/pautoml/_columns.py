"""Reading arrays and pandas or polars frames, a column at a time."""

import sys
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.utils import check_array

from ._ffi import Floats, Integers
from .errors import ArgumentError, DataError

ColumnType: TypeAlias = Literal["number", "category", "date", "text"]
Column: TypeAlias = Any  # A flat NumPy array or a pandas series.

# The command's rule for free text: many values, most of them different, of several words each.
MIN_SENTENCES, MAX_ROWS_A_SENTENCE, MIN_SENTENCE_WORDS = 20, 5, 3

NUMBER_KINDS = {
    "integer",
    "floating",
    "mixed-integer-float",
    "decimal",
    "timedelta",
    "timedelta64",
    "empty",
}
DATE_KINDS = {"date", "datetime", "datetime64", "period"}


def is_polars(data: object) -> bool:
    return "polars" in sys.modules and isinstance(data, sys.modules["polars"].DataFrame)


def is_frame(data: object) -> bool:
    return isinstance(data, pd.DataFrame) or is_polars(data)


def as_array(values: Any) -> NDArray[Any]:
    """Keeps the numbers of a list that also holds text, which NumPy would turn into text."""
    array = np.asarray(values)
    return (
        np.array(values, object) if isinstance(values, list) and array.dtype.kind == "U" else array
    )


def as_table(data: Any, min_rows: int = 1) -> Any:
    """A frame as it is, and anything else as a two-dimensional array."""
    if is_frame(data):
        return data
    if issparse(data):
        raise TypeError(
            "the default learners take no sparse input; call .toarray() on it, or give your own "
            "`estimators`"
        )
    return check_array(
        as_array(data), dtype=None, ensure_all_finite=False, ensure_min_samples=min_rows
    )


def positional_names(count: int) -> list[str]:
    return [f"x{i}" for i in range(count)]


def names_of(table: Any) -> list[str] | None:
    """None unless the columns are named by text."""
    if not is_frame(table):
        return None
    names: list[str] = table.columns.tolist() if isinstance(table, pd.DataFrame) else table.columns
    return names if any(isinstance(name, str) for name in names) else None


def column_of(table: Any, index: int) -> Column:
    if isinstance(table, np.ndarray):
        return table[:, index]
    if not is_polars(table):
        return table.iloc[:, index]
    series = table.to_series(index)
    is_labels = isinstance(
        series.dtype, sys.modules["polars"].Categorical | sys.modules["polars"].Enum
    )
    return pd.Series(series.to_numpy(), dtype="category") if is_labels else series.to_numpy()


def label_text(value: Any) -> str:
    """1 and 1.0 are one label, since a missing value turns a column of integers into floats."""
    if isinstance(value, Real) and not isinstance(value, Integral) and float(value).is_integer():
        return str(int(float(value)))
    return str(value).replace("\0", " ").encode(errors="replace").decode()


def to_levels(column: Column) -> tuple[Integers, list[str]]:
    """Codes and their levels. An empty text is missing, as it is in a file."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        codes, values = pd.factorize(pd.Series(column).map(str, na_action="ignore"))
    levels = [label_text(value) for value in values.tolist()]
    if "" in levels:
        codes = np.where(codes == levels.index(""), -1, codes)
    return codes, levels


def _spelling_key(level: str) -> str | float:
    try:
        number = float(level)
    except ValueError:
        return " ".join(level.casefold().split())
    return number if abs(number) < 2**53 else level


def respell(levels: list[str], known: Sequence[str]) -> list[str]:
    """Spells levels as training did: a file's "TRUE" or "007" is a frame's True or 7."""
    exact = set(known)
    if exact.issuperset(levels):
        return levels
    by_key: dict[str | float, str | None] = {}
    for level in known:
        key = _spelling_key(level)
        by_key[key] = None if key in by_key else level
    return [t if t in exact else by_key.get(_spelling_key(t)) or t for t in levels]


def to_numbers(column: Column, name: str) -> Floats:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        return np.asarray(column, np.float64)
    series = pd.Series(column).infer_objects()
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    try:
        if series.dtype.kind in "Mc":
            raise TypeError(f"its type is {series.dtype}")
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise DataError(f"column {name!r} must hold numbers: {error}") from None


def to_seconds(column: Column, name: str) -> Floats:
    """Since 1970. A time with no zone is taken as UTC, as the command takes it."""
    series = pd.Series(column)
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        if pd.api.types.is_numeric_dtype(series) and series.notna().any():
            raise ValueError
        dates = pd.to_datetime(series, utc=True, format="ISO8601").dt.tz_localize(None)
    except (TypeError, ValueError):
        raise DataError(
            f"column {name!r} must hold dates, or text such as '2024-12-31'; convert it with "
            "pandas.to_datetime"
        ) from None
    return np.asarray((dates.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _type_of_strings(column: Column, name: str) -> ColumnType:
    codes, levels = to_levels(column)
    levels = [level for level in levels if level]
    if levels and all(len(level) >= 10 and level[4] == level[7] == "-" for level in levels):
        try:
            to_seconds(np.array(levels, object), name)
            return "date"
        except DataError:
            pass
    is_varied = len(levels) >= max(MIN_SENTENCES, np.sum(codes >= 0) / MAX_ROWS_A_SENTENCE)
    words = sum(level.count(" ") + 1 for level in levels)
    return "text" if is_varied and words >= MIN_SENTENCE_WORDS * len(levels) else "category"


def type_of(column: Column, name: str) -> ColumnType:
    if column.dtype.kind == "c":
        raise ArgumentError(f"Complex data not supported: column {name!r}")
    if column.dtype.kind in "fium":
        return "number"
    kind = pd.api.types.infer_dtype(column)
    if kind == "string":
        return _type_of_strings(column, name)
    return "number" if kind in NUMBER_KINDS else "date" if kind in DATE_KINDS else "category"

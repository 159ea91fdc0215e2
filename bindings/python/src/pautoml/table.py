"""The table of named, typed columns that the default learners read."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import _columns
from ._columns import Column, ColumnType
from ._ffi import NULL, Handle, Names, c_doubles, c_integers, c_text, c_texts, call, ffi, lib, texts
from .errors import ArgumentError

COLUMN_TYPES = Names("pautoml_column_type", "PAUTOML_COLUMN_")


class Table(Handle):
    """A copy of an array or of a pandas or polars frame. An array's columns are x0, x1, ..."""

    _noun = "table"

    def __init__(self, data: Any, column_types: Mapping[str, ColumnType] | None = None) -> None:
        """`column_types` overrules the type that a column's values suggest."""
        data, stated = _columns.as_table(data), column_types or {}
        names = [
            str(n) for n in _columns.names_of(data) or _columns.positional_names(data.shape[1])
        ]
        if unknown := [name for name in stated if name not in names]:
            raise ArgumentError(f"`column_types` names {unknown}, which are not among the columns")
        self._create(lib.pautoml_table_create, len(data))
        self._source = data
        for index, name in enumerate(names):
            column = _columns.column_of(data, index)
            self._add(name, column, stated.get(name) or _columns.type_of(column, name))

    def _add(self, name: str, column: Column, kind: ColumnType, known: Sequence[str] = ()) -> None:
        COLUMN_TYPES.value(kind)
        place, rows = (self._pointer, c_text(name)), len(column)
        if kind == "number":
            numbers = c_doubles(_columns.to_numbers(column, name))
            call(lib.pautoml_table_add_numbers, *place, numbers, rows, 1)
        elif kind == "date":
            seconds = c_doubles(_columns.to_seconds(column, name))
            call(lib.pautoml_table_add_dates, *place, seconds, rows)
        elif kind == "category":
            codes, levels = _columns.to_levels(column)
            spelled = c_texts(_columns.respell(levels, known) if known else levels)
            call(
                lib.pautoml_table_add_categories,
                *place,
                c_integers("int32_t", codes),
                rows,
                spelled,
                len(spelled),
            )
        else:
            codes, levels = _columns.to_levels(column)
            sentences = [*c_texts(levels), NULL]
            of_rows = ffi.new("char *[]", [sentences[code] for code in codes.tolist()])
            call(lib.pautoml_table_add_text, *place, of_rows, rows)

    def __reduce__(self) -> tuple[Any, ...]:
        """By way of the data that it was made from, which must not have changed since."""
        return Table, (self._source, self.columns)

    def __len__(self) -> int:
        return int(lib.pautoml_table_row_count(self._pointer))

    @property
    def columns(self) -> dict[str, ColumnType]:
        count = lib.pautoml_table_column_count(self._pointer)
        return {
            name: COLUMN_TYPES.word(lib.pautoml_table_column_type(self._pointer, i))
            for i, name in enumerate(texts(lib.pautoml_table_column_name, self._pointer, count))
        }

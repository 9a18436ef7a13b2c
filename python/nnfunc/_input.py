"""From the arguments and options of a call to the library's tables, and the parts that their columns play."""

import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._columns import Columns, read
from ._options import Given

type Labels = dict[str, Hashable]
"""The caller's own label for each column that the library names otherwise, such as a position or a tuple."""

_ROW_OPTIONS = ("weights", "log_weights", "clusters")


class Prepared(NamedTuple):
    input: _core.Input
    labels: Labels


@dataclass
class _Table:
    """A table that is being put together. An empty name is none."""

    title: str | None = None
    names: list[str] = field(default_factory=list)
    labels: list[Hashable] = field(default_factory=list)
    values: list[_core.Column] = field(default_factory=list)
    by_row: dict[str, _core.Column] = field(default_factory=dict)
    arguments: dict[str, list[int]] = field(default_factory=dict)
    """The positions of the columns of each argument."""

    def add(self, columns: Columns, names: Iterable[str]) -> list[int]:
        """Returns the positions that the columns get."""
        start = len(self.values)
        self.names += names
        self.labels += columns.labels
        self.values += columns.values
        return list(range(start, len(self.values)))

    def add_argument(self, columns: Columns, argument: str) -> list[int]:
        _require_some(columns, argument)
        if self.values and (rows := columns.values[0].rows()) != (before := self.values[0].rows()):
            raise ValueError(
                f"{argument} has {rows} rows, but the data before it has {before}; rows are paired in order"
            )
        self.arguments[argument] = self.add(columns, _names(columns, argument))
        return self.arguments[argument]

    def listed(self, columns: Any, option: str) -> list[str] | list[int]:
        """Names are left to the library, which knows their other spellings and can suggest one."""
        if isinstance(columns, bool):
            return list(range(len(self.values) if columns else 0))
        is_several = isinstance(columns, Iterable) and not isinstance(columns, str)
        items: list[Any] = list(columns) if is_several and not self.has_label(columns) else [columns]
        if all(isinstance(item, bool | np.bool) for item in items):
            return [position for position, is_listed in enumerate(items) if is_listed]
        if all(isinstance(item, str) and item not in self.arguments for item in items):
            return items
        return [position for item in items for position in self._positions(item, option)]

    def has_label(self, item: object) -> bool:
        return isinstance(item, Hashable) and item in self.labels

    def _positions(self, item: object, option: str) -> list[int]:
        # The label of an array's column is its position there, and not in this table.
        if (isinstance(item, str) or self.has_label(item)) and str(item) in self.names:
            return [self.names.index(str(item))]
        if isinstance(item, str) and item in self.arguments:
            return self.arguments[item]
        if isinstance(item, int | np.integer) and -len(self.values) <= item < len(self.values):
            return [int(item) % len(self.values)]
        raise ValueError(f"{option}: there is no column {item!r:.40} among the {len(self.values)}")

    def finish(self) -> _core.Table:
        return _core.Table(self.title, self.names, self.values, **self.by_row)

    def own_labels(self, count: int | None = None) -> Labels:
        """For the first `count` columns."""
        names = (unicodedata.normalize("NFC", name) or str(index + 1) for index, name in enumerate(self.names[:count]))
        return {name: label for name, label in zip(names, self.labels, strict=False) if name != label}


def samples(given: Given, data: Mapping[str, object], *, ln_g: Any = None, is_whole: bool = False) -> Prepared:
    """One sample, or two with the same columns. `data` has them by the names of their arguments."""
    found = [read(sample, argument, given.threads) for argument, sample in data.items()]
    are_arrays = not any(columns.has_names for columns in found) and len({len(it.values) for it in found}) == 1
    tables = [_Table(argument) for argument in data]
    for argument, table, columns in zip(data, tables, found, strict=True):
        _require_some(columns, argument)
        if columns.has_names:
            table.add(columns, map(str, columns.labels))
        else:
            table.add(columns, _shared_names(found) if are_arrays else [""] * len(columns.values))
    x = tables[0]
    selection = _selection(given, tables, is_whole)
    columns_asked = given.take("columns")
    if columns_asked is not None or are_arrays:
        # An array holds just what is meant, where a table may have its row numbers too.
        selection = selection.with_role(
            "columns", x.listed(True if columns_asked is None else columns_asked, "columns")
        )

    if len(tables) == 2:
        input = _core.Input.two(selection, x.finish(), tables[1].finish())
    elif ln_g is None:
        input = _core.Input.one(selection, x.finish())
    else:
        values = ln_g(data["x"]) if callable(ln_g) else ln_g
        beside = x.listed(values, "ln_g") if _is_column(values) else x.add_argument(_one(given, values, "ln_g"), "ln_g")
        input = _core.Input.one_beside(selection, x.finish(), beside)
    return Prepared(input, {name: label for table in tables[::-1] for name, label in table.own_labels().items()})


def sides(given: Given, data: Mapping[str, object], layout: Literal["sides", "series"] = "sides") -> Prepared:
    """Sets of columns of the same rows. A condition that is None or has no columns is left out."""
    table = _Table()
    spans = []
    for argument, side in data.items():
        if argument == "given" and side is None:
            continue
        columns = read(side, argument, given.threads)
        if columns.values or argument != "given":
            spans.append(table.add_argument(columns, argument))
    selection = _selection(given, [table], is_whole=False)
    lay_out = _core.Input.sides if layout == "sides" else _core.Input.series
    return Prepared(lay_out(selection, table.finish(), spans), {})


def whole_table(given: Given, data: object, others: Mapping[str, object]) -> Prepared:
    """A table, with a target and conditions that are either among its columns or are data of their own."""
    table = _Table()
    columns = read(data, "table", given.threads)
    _require_some(columns, "table")
    width = len(table.add(columns, _names(columns, "x")))
    rows = table.values[0].rows()
    spans: list[list[str] | list[int]] = []
    for argument, side in others.items():
        if argument == "given" and side is None:
            continue
        if _is_column(side) or table.has_label(side) or (argument == "given" and _is_list_of_columns(side, rows)):
            span = table.listed(side, argument)
        else:
            span = table.add_argument(read(side, argument, given.threads), argument)
        spans += [span] if span else []
    selection = _selection(given, [table], is_whole=True)
    if (columns_asked := given.take("columns")) is not None:
        selection = selection.with_role("columns", table.listed(columns_asked, "columns"))
    return Prepared(_core.Input.others_and(selection, table.finish(), spans), table.own_labels(width))


def _require_some(columns: Columns, argument: str) -> None:
    if not columns.values or columns.values[0].rows() == 0:
        raise ValueError(f"{argument} has no {'rows' if columns.values else 'columns'}")


def _names(columns: Columns, argument: str) -> list[str]:
    """The columns of an array are named after its `argument`."""
    if columns.has_names or isinstance(columns.labels[0], str):
        return [str(label) for label in columns.labels]
    return [argument] if len(columns.labels) == 1 else [f"{argument}[{index}]" for index in columns.labels]


def _shared_names(arrays: Sequence[Columns]) -> list[str]:
    """Arrays are paired by position, so their columns get the same names."""
    labels = arrays[0].labels
    if isinstance(labels[0], str) and all(array.labels == labels for array in arrays):
        return [labels[0]]
    return [f"index {index}" for index in range(len(labels))]


def _selection(given: Given, tables: Sequence[_Table], is_whole: bool) -> _core.Selection:
    """Gives the tables the weights and clusters that are data, and the selection all that names a column."""
    x = tables[0]
    if is_whole and given.nan_policy == "omit":
        raise ValueError("in a job on whole tables, being missing is a value of its own; drop those rows first")
    selection = _core.Selection(is_whole, bool(given.take("independent")), given.nan_policy == "raise")
    for option in ("exclude", "categorical", "continuous"):
        if (columns := given.take(option)) is not None and (listed := x.listed(columns, option)):
            selection = selection.with_role(option, listed)
    periods = given.take("periodic") or {}
    if not isinstance(periods, Mapping):
        raise TypeError('periodic must give each such column its period, as in {"wind": 360}')
    for column, period in periods.items():
        selection = selection.with_period(x.listed(column, "periodic"), period)

    by_row = {option: value for option in _ROW_OPTIONS if (value := given.take(option)) is not None}
    if "weights" in by_row and "log_weights" in by_row:
        raise TypeError("give weights or log_weights, not both")
    for option, value in by_row.items():
        if _is_column(value):
            selection = selection.with_role(option, x.listed(value, option))
            continue
        for table, own in zip(tables, _by_table(value, option, len(tables)), strict=False):
            if own is not None:
                table.by_row[option] = _one(given, own, option).values[0]
    return selection


def _by_table(value: Any, option: str, tables: int) -> Sequence[object]:
    if tables == 2 and isinstance(value, tuple | list) and len(value) == 2:
        return value
    if tables == 2 and option == "clusters":
        raise TypeError("clusters must be a pair for two samples, such as (subjects, subjects) or (subjects, None)")
    return [value]


def _one(given: Given, data: object, option: str) -> Columns:
    columns = read(data, option, given.threads)
    if len(columns.values) != 1:
        raise ValueError(f"{option} must have one value for each row, but has {len(columns.values)} columns")
    return Columns([option], columns.values, has_names=True)


def _is_column(value: object) -> bool:
    """Whether it names a column, and is no data."""
    return isinstance(value, str | int | np.integer)


def _is_list_of_columns(value: Any, rows: int) -> bool:
    """A list as long as the table is data."""
    return (isinstance(value, list | tuple | range) or type(value).__name__ == "Index") and len(value) != rows

"""From whatever the caller holds to named columns of the library's."""

import math
import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import batched
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _values
from ._core import MAX_COLUMNS, Column

# The types that polars does not give in a form that Arrow knows.
_POLARS_ALONE = ("Null", "Object", "Int128", "UInt128")


@dataclass(frozen=True)
class Columns:
    """The columns of one argument."""

    labels: list[Hashable]
    """What the caller calls each column: its name, or its position in an array."""
    values: list[Column]
    has_names: bool
    """Whether the labels are those of a table's columns."""


def read(data: object, argument: str, threads: int) -> Columns:
    """A copy of `data`, which errors call by the name of its `argument`. Columns that were read stay as they are."""
    if isinstance(data, Columns):
        return data
    # A package that has not been imported cannot have made the data.
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(data, Mapping):
        return _of_table(data.items(), threads)
    if pandas and isinstance(data, pandas.DataFrame):
        return _of_table(_items(data), threads)
    if pandas and isinstance(data, pandas.MultiIndex):
        return _of_table(data.to_frame().items(), threads)
    if polars and isinstance(data, polars.DataFrame):
        return _of_table(data.to_dict().items(), threads)
    if pandas and isinstance(data, pandas.Series | pandas.Index):
        return _of_array(_of_series(pandas.Series(data, copy=False), argument, threads), data.name)
    if polars and isinstance(data, polars.Series) and str(data.dtype) in _POLARS_ALONE:
        return _of_array(_values.of_objects(data.to_list()), data.name)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        named, is_table = Column.arrow(data, argument, threads)
        values = [column for _, column in named]
        return Columns([name for name, _ in named], values, True) if is_table else _of_array(values, named[0][0])
    array = _as_array(data, argument)
    if array.dtype.names:
        return _of_table(((name, array[name]) for name in array.dtype.names), threads)
    return _of_array(_values.of_array(array), None)


def _of_table(items: Iterable[tuple[Hashable, object]], threads: int) -> Columns:
    labels: list[Hashable] = []
    values = []
    for label, data in items:
        columns = read(data, f"column {label!r}", threads).values
        # A column of lists gives one for each element, as in a file.
        labels += [label] if len(columns) == 1 else [f"{label}[{index}]" for index in range(len(columns))]
        values += columns
    return Columns(labels, values, True)


def _items(frame: Any) -> Iterator[tuple[Hashable, object]]:
    """Each column of a pandas frame. pandas is slow to hand one over, so short columns of numbers go many at a time."""
    step = min(_values.BLOCK_VALUES // max(len(frame), 1), MAX_COLUMNS)
    by_type: dict[object, list[int]] = {}
    for position, dtype in enumerate(frame.dtypes):
        if step > 1 and isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            by_type.setdefault(dtype, []).append(position)
    numbers: dict[int, Column] = {}
    for positions in by_type.values():
        for some in map(list, batched(positions, step, strict=False)):
            numbers.update(zip(some, _values.of_array(frame.iloc[:, some].to_numpy()), strict=True))
    for position, label in enumerate(frame.columns):
        yield label, _of_array([numbers[position]], None) if position in numbers else frame.iloc[:, position]


def _of_array(values: list[Column], name: Hashable) -> Columns:
    is_named = len(values) == 1 and isinstance(name, str) and name != ""
    return Columns([name] if is_named else list(range(len(values))), values, False)


def _as_array(data: Any, argument: str) -> NDArray[Any]:
    """Rows, or rows by columns."""
    if isinstance(data, str | bytes | PathLike):
        raise TypeError(f"{argument} must hold the data, but is {data!r}; pass the column, or read the file first")
    if hasattr(data, "toarray"):
        Column.require_size(data.shape[0], math.prod(data.shape[1:]))
        data = data.toarray()
    try:
        array = np.asanyarray(data)
    except ValueError as error:
        message = f"the rows of {argument} differ in length; if they are trials, join them and label them with trials="
        raise ValueError(message) from error
    if array.dtype.kind in "US" and not isinstance(data, np.ndarray):
        # NumPy has turned any numbers and NaN beside the text into text too.
        array = np.asarray(data, object)
    if array.ndim == 0:
        raise TypeError(f"{argument} must be an array, a list or a table, not {type(data).__name__}")
    if array.ndim > 2:
        raise ValueError(f"{argument} has the shape {array.shape}, and must have one row for each point")
    if array.dtype.kind == "c":
        raise TypeError(f"{argument} holds complex numbers; give their real and imaginary parts as columns")
    return array if np.ma.isMaskedArray(array) else np.asarray(array)


def _of_series(series: Any, argument: str, threads: int) -> list[Column]:
    """The `series` is pandas', which is not imported here."""
    pandas = sys.modules["pandas"]
    dtype = series.dtype
    if isinstance(dtype, pandas.ArrowDtype):
        return read(series.array.__arrow_array__(), argument, threads).values
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return _of_series(series.dt.tz_convert(None), argument, threads)
    if isinstance(dtype, pandas.PeriodDtype):
        return _of_series(series.dt.to_timestamp(), argument, threads)
    if isinstance(dtype, np.dtype):
        return _values.of_array(series.to_numpy())
    if dtype.kind in "iuf":
        floats = series.to_numpy(float, na_value=np.nan)
        is_exact = dtype.kind == "f" or _values.fits_floats(floats)
        return _values.of_array(floats if is_exact else series.to_numpy(object))
    codes, labels = series.factorize()
    return [Column.labels(codes.astype(np.int64, copy=False), [str(label) for label in labels])]

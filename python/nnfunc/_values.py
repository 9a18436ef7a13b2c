"""From a NumPy array of any type to the library's columns."""

import datetime
import enum
import math
import numbers
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Column

# Values are cast to floats in blocks of about this many, so that no second copy of the whole is made.
BLOCK_VALUES = 1 << 17

# From here on, two integers can be the same float.
_LEAST_INEXACT = 2**53

_LABELS = (str, bytes, bool, np.bool, enum.Enum)
_NUMBERS = (numbers.Real, Decimal, np.bool)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
_LISTS = (list, tuple, np.ndarray)

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


def of_array(array: NDArray[Any]) -> list[Column]:
    """The columns of an array of one or two dimensions. A masked value is missing."""
    table = array[:, np.newaxis] if array.ndim == 1 else array
    rows, width = table.shape
    Column.require_size(rows, width)
    kind = table.dtype.kind
    if kind in "fmM" or (kind in "iu" and fits_floats(table)):
        return Column.numbers((rows, width), _blocks(table), kind in "mM")
    if kind == "b":
        return [Column.labels(np.ma.filled(column.astype(np.int64), -1), ["false", "true"]) for column in table.T]
    return [found for column in table.T for found in of_objects(column.tolist())]


def fits_floats(integers: NDArray[Any]) -> bool:
    """Whether floats can tell these whole numbers apart. NaN does not count."""
    values = np.ma.getdata(integers)
    least, most = (extreme.reduce(values, axis=None, initial=0) for extreme in (np.fmin, np.fmax))
    return max(-int(least), int(most)) < _LEAST_INEXACT


def _blocks(table: NDArray[Any]) -> Iterator[NDArray[np.float64]]:
    step = max(BLOCK_VALUES // max(table.shape[1], 1), 1)
    for start in range(0, len(table), step):
        block = table[start : start + step]
        values = np.ma.getdata(block)
        if values.dtype.kind in "mM":
            values = _seconds(values)
        if np.ma.isMaskedArray(block):
            values = np.where(np.ma.getmaskarray(block), np.nan, values)
        floats = np.asarray(values, np.float64)
        # A field of a structured array can lie between the places where a float may be read.
        yield floats if floats.flags.aligned else floats.copy()


def _seconds(times: Any) -> Any:
    """Of NumPy's dates or durations. NaT gives NaN."""
    return (times - np.datetime64(0, "s") if times.dtype.kind == "M" else times) / np.timedelta64(1, "s")


def of_objects(cells: list[Any]) -> list[Column]:
    """One column of Python's objects, or several if those are lists of one length."""
    cells = [None if _is_missing(cell) else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}

    def are_all(kinds: tuple[type, ...]) -> bool:
        return all(issubclass(kind, kinds) for kind in types)

    if types and are_all(_LABELS):
        return [_of_labels(cells)]
    if types and are_all(_TIMES):
        seconds = np.array([math.nan if cell is None else _seconds_of_object(cell) for cell in cells])
        return Column.numbers((len(cells), 1), [seconds[:, np.newaxis]], True)
    if are_all((numbers.Integral,)) and all(cell is None or abs(int(cell)) < 2**127 for cell in cells):
        return [Column.integers(cells)]
    if are_all(_NUMBERS):
        return of_array(np.array([math.nan if cell is None else _nearest_float(cell) for cell in cells]))
    if are_all(_LISTS) and len(shapes := {np.shape(cell) for cell in cells if cell is not None}) == 1:
        (shape,) = shapes
        if len(shape) == 1:
            gap = np.full(shape, np.nan)
            rows = np.array([gap if cell is None else cell for cell in cells])
            if rows.dtype.kind in "iuf":
                return of_array(rows)
    return [_of_labels(cells, _fault(cells))]


def _is_missing(cell: object) -> bool:
    if isinstance(cell, str):
        return False
    if isinstance(cell, float | Decimal | np.floating | np.datetime64 | np.timedelta64):
        return bool(cell != cell)  # noqa: PLR0124
    # These two are pandas', which may not be installed.
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _nearest_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _seconds_of_object(time: Any) -> float:
    """A date without a zone is taken to be in UTC, as NumPy's are."""
    match time:
        case datetime.timedelta():
            return time.total_seconds()
        case datetime.datetime():
            return (time if time.tzinfo else time.replace(tzinfo=datetime.UTC)).timestamp()
        case datetime.date():
            return (time - _EPOCH.date()).total_seconds()
        case datetime.time():
            return _seconds_of_object(datetime.datetime.combine(_EPOCH, time))
    return float(_seconds(time))


def _of_labels(cells: list[Any], fault: str | None = None) -> Column:
    known: dict[str, int] = {}
    codes = [-1 if cell is None else known.setdefault(str(cell), len(known)) for cell in cells]
    return Column.labels(np.array(codes, np.int64), list(known), fault)


def _fault(cells: list[Any]) -> str:
    """Names the first cell that keeps a column from being one of numbers."""
    row, cell = next((row, cell) for row, cell in enumerate(cells) if not isinstance(cell, (*_NUMBERS, type(None))))
    return (
        f"it is not all numbers, all text or all dates, and has {cell!r:.40} at index {row}; "
        "mend it, or name it in exclude= or categorical="
    )

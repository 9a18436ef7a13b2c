"""The results of estimates and tests."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from . import _plots
from ._result import Cells, ConfidenceInterval, Result, by_column, ends, html_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

type Floats = NDArray[np.float64]


class Estimate(Result):
    """A value with its uncertainty, and notes on the data behind it.

    Examples
    --------
    >>> result = nnfunc.kl(x, y)
    >>> low, high = result.confidence_interval(0.99)
    >>> low < float(result) < high
    True
    """

    @property
    def name(self) -> str:
        """What was estimated."""
        return str(self._record["name"])

    @property
    def value(self) -> float:
        """The estimate. It keeps its sign near 0, and the default method never lets it pass a ceiling."""
        return float(self._record["value"])

    @property
    def standard_error(self) -> float:
        """Its standard error, with the bias that may be left. The interval need not be symmetric."""
        return float(self._record["standard_error"])

    @property
    def unit(self) -> str | None:
        """Either "nats" or "bits", if it is an amount of information."""
        unit: str | None = self._record["unit"]
        return unit

    @property
    def rows(self) -> tuple[int, ...]:
        """For each sample, the number of rows that were used."""
        return tuple(self._record[size] for size in "mn" if self._record[size] is not None)

    @property
    def effective_rows(self) -> tuple[float, ...]:
        """For each sample, how many independent rows of equal weight would make this estimate as precise."""
        return tuple(self._record["effective_rows"])

    @property
    def dimension(self) -> int:
        """The number of columns."""
        return int(self._record["dimension"])

    @property
    def budget(self) -> dict[str, Any]:
        """The parts of the standard error, and in `below` and `above` what widens one side of the interval alone."""
        budget = dict(self._record["budget"])
        for side in ("below", "above"):
            budget[side] = {part: math.inf if size is None else size for part, size in budget[side].items()}
        return budget

    @property
    def pvalue(self) -> float | None:
        """That of the test of whether an information is 0, if `permutations` asked for one."""
        pvalue: float | None = self._record.get("p_value")
        return pvalue

    @property
    def lag(self) -> int | None:
        """For time series, by how many rows the source leads."""
        lag: int | None = self._record.get("lag")
        return lag

    @property
    def history(self) -> int | None:
        """For time series, the number of the target's past values, whether it was given or chosen."""
        history: int | None = self._record.get("history")
        return history

    @property
    def correlation(self) -> float:
        """For an information I, the correlation of two normal columns that have as much: √(1 − e^(−2I))."""
        return self._report.correlation()

    @property
    def bayes_error(self) -> tuple[float, float] | None:
        """For `henze_penrose`, the least and the greatest error rate that the best classifier can have."""
        if "bayes_error" not in self._record:
            return None
        least, greatest = self._record["bayes_error"]["bounds"]
        return least, greatest

    @property
    def contributions(self) -> tuple[Floats, ...]:
        """For each sample, φ at each of the rows as they were given, or NaN at one that was not used.

        An information has one sample, and these are its local values. They need ``contributions=True``.
        """
        return tuple(table[0] for table in self._report.rows())

    @property
    def log_ratios(self) -> tuple[Floats, ...]:
        """The same for ln(f/g), which is positive where `x` is denser. For an entropy it is ln f."""
        return tuple(table[1] for table in self._report.rows())

    def confidence_interval(self, confidence_level: float = 0.95) -> ConfidenceInterval[float]:
        """The interval that holds the truth with this chance."""
        return ends(self._record_at(confidence_level)["interval"])

    def in_bits(self) -> Self:
        """The same estimate in bits, if it is in nats."""
        return type(self)(self._report.in_bits())

    def plot(self, confidence_level: float = 0.95, *, ax: Axes | None = None) -> Axes:
        """Draws the estimate at each rank of neighbour, its extrapolation to radius zero, and the interval."""
        return _plots.extrapolation(ax, self._record_at(confidence_level))

    def __float__(self) -> float:
        return self.value

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self)

    def _cells(self, level: float) -> Cells:
        return by_column([self._row(level)])

    def _row(self, level: float) -> dict[str, object]:
        low, high = self.confidence_interval(level)
        row = {"name": self.name, "lag": self.lag, "value": self.value, "low": low, "high": high}
        row |= {"standard_error": self.standard_error, "unit": self.unit, "p_value": self.pvalue}
        return {key: value for key, value in row.items() if value is not None or key == "unit"}


class Estimates(Result, Sequence[Estimate]):
    """A sequence of estimates from the same data: several divergences, or one information at several lags."""

    @property
    def values(self) -> Floats:
        """The value of each estimate."""
        return np.array([estimate.value for estimate in self])

    def in_bits(self) -> Self:
        """The same, with those that are in nats in bits."""
        return type(self)(self._report.in_bits())

    def plot(self, confidence_level: float = 0.95, *, ax: Axes | None = None) -> Axes:
        """Draws each estimate with its interval, against its lag if it has one."""
        cells = self._cells(confidence_level)
        if "lag" in cells:
            return _plots.by_lag(ax, {self[0].name.partition(" at lag")[0]: cells}, self[0].unit)
        return _plots.bars(ax, cells["name"], cells, "value")

    @overload
    def __getitem__(self, index: int) -> Estimate: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Estimate]: ...
    def __getitem__(self, index: int | slice) -> Estimate | Sequence[Estimate]:
        return self._parts[index]

    def __len__(self) -> int:
        return len(self._parts)

    @cached_property
    def _parts(self) -> list[Estimate]:
        return [Estimate(part) for part in self._report.parts()]

    def _cells(self, level: float) -> Cells:
        return by_column(estimate._row(level) for estimate in self)


class LagTable(Mapping[Hashable, Estimates]):
    """For each column, its information at each lag."""

    def __init__(self, by_column: Mapping[Hashable, Estimates]) -> None:
        self._by_column = dict(by_column)

    def to_pandas(self, what: str = "value") -> pd.DataFrame:
        """A frame of lags by columns. `what` is an attribute of an `Estimate`, such as "correlation" or "pvalue"."""
        import pandas as pd

        cells = {label: [getattr(estimate, what) for estimate in estimates] for label, estimates in self.items()}
        return pd.DataFrame(cells, pd.Index(self._lags(), name="lag"))

    def plot(self, confidence_level: float = 0.95, *, ax: Axes | None = None) -> Axes:
        """Draws a line with its intervals for each column."""
        lines = {str(label): estimates._cells(confidence_level) for label, estimates in self.items()}
        return _plots.by_lag(ax, lines, "nats")

    def __getitem__(self, column: Hashable) -> Estimates:
        return self._by_column[column]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._by_column)

    def __len__(self) -> int:
        return len(self._by_column)

    def __repr__(self) -> str:
        return "\n\n".join(f"{label}\n{estimates}" for label, estimates in self.items())

    def _repr_html_(self) -> str:
        return html_table({"lag": self._lags()} | {f"{label} ": list(it.values) for label, it in self.items()})

    def __reduce__(self) -> tuple[object, ...]:
        return LagTable, (self._by_column,)

    def _lags(self) -> list[int | None]:
        return [estimate.lag for estimate in next(iter(self.values()))]


class TestResult(Result):
    """The outcome of a permutation test. Like SciPy's, it unpacks to the statistic and the p-value."""

    __test__ = False

    @property
    def statistic(self) -> float:
        """The evidence against the null. It is about 1 under the null, and above about 3 in one test of twenty."""
        return float(self._record["statistic"])

    @property
    def pvalue(self) -> float:
        """The chance of so large a statistic under the null. It is at least 1 / (`permutations` + 1)."""
        return float(self._record["p_value"])

    @property
    def permutations(self) -> int:
        """The number of permutations."""
        return int(self._record["permutations"])

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draws the p-value among those that the permutations can give."""
        return _plots.pvalue(ax, self._record)

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))

    def _cells(self, level: float) -> Cells:
        return {key: [self._record[key]] for key in ("null", "statistic", "p_value", "permutations")}

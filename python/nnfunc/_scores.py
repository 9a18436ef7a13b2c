"""The results of the jobs on whole tables."""

import html
import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, get_args

import numpy as np

from . import _core, _plots
from ._estimates import Estimate, Floats
from ._result import Cells, ConfidenceInterval, Result, ends

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

Square = Literal["value", "standard_error", "low", "high", "correlation", "p_value", "q_value"]

_SQUARES: tuple[Square, ...] = get_args(Square)


class Relation(NamedTuple):
    """Two columns whose normal scores have one correlation in `x` and another in `y`. The p-value is adjusted."""

    columns: tuple[Hashable, Hashable]
    correlations: tuple[float, float]
    pvalue: float


class LoneCategory(NamedTuple):
    """A category that is only in "X" or only in "Y", and its share of that table's rows."""

    column: Hashable
    label: str
    only_in: str
    share: float


class _Scores(Result):
    """Informations of columns or of pairs, each with the test of whether it is 0."""

    @property
    @abstractmethod
    def columns(self) -> list[Hashable]:
        """The columns that the arrays are about, by the caller's own names or positions."""

    @property
    def values(self) -> Floats:
        """The estimates. They keep their sign near 0."""
        return self._numbers("value")

    @property
    def standard_errors(self) -> Floats:
        """Their standard errors."""
        return self._numbers("standard_error")

    @property
    def pvalues(self) -> Floats:
        """For each, the chance of so much evidence if the truth is 0."""
        return self._numbers("p_value")

    @property
    def qvalues(self) -> Floats:
        """Those chances, adjusted for their number: by Benjamini and Hochberg's rule, or in `select` Bonferroni's."""
        return self._numbers("q_value")

    @property
    def unscored(self) -> dict[Hashable, str]:
        """The columns that could not be scored, each with the reason."""
        return {self._label(name): reason for name, reason in self._report.unscored()}

    def confidence_interval(self, confidence_level: float = 0.95) -> ConfidenceInterval[Floats]:
        """The lower and the upper ends of the intervals of the `values`."""
        return ConfidenceInterval(self._numbers("low", confidence_level), self._numbers("high", confidence_level))

    def in_bits(self) -> Self:
        """The same result in bits."""
        return type(self)(self._report.in_bits(), self._labels)

    @abstractmethod
    def _numbers(self, what: Square, level: float = 0.95) -> Floats: ...


class _ColumnScores(_Scores):
    """A score for each column."""

    @property
    def columns(self) -> list[Hashable]:
        """The columns that have a score, in the order of the `values`, by the caller's own names or positions."""
        return [self._label(entry["column"]) for entry in self._entries(0.95) if entry["reason"] is None]

    def plot(self, confidence_level: float = 0.95, *, ax: Axes | None = None) -> Axes:
        """Draws a bar with its interval for each of the first columns. A pale bar may be chance."""
        return _plots.bars(ax, self.columns, self._cells(confidence_level), self._report.unit())

    def _entries(self, level: float) -> list[dict[str, Any]]:
        """Those without a score come last."""
        entries: list[dict[str, Any]] = self._record_at(level)
        return entries

    def _numbers(self, what: Square, level: float = 0.95) -> Floats:
        scored = [entry for entry in self._entries(level) if entry["reason"] is None]
        if what in ConfidenceInterval._fields:
            return np.array([getattr(ends(entry["interval"]), what) for entry in scored], np.float64)
        return np.array([entry[what] for entry in scored], np.float64)

    def _cells(self, level: float) -> Cells:
        entries = self._entries(level)

        def numbers(key: str) -> list[float]:
            return [math.nan if entry[key] is None else entry[key] for entry in entries]

        intervals = [ends(entry["interval"]) if entry["interval"] else (math.nan, math.nan) for entry in entries]
        scales = [key for key in ("share", "correlation") if any(entry.get(key) is not None for entry in entries)]
        return {
            "column": [self._label(entry["column"]) for entry in entries],
            "value": numbers("value"),
            "low": [low for low, _ in intervals],
            "high": [high for _, high in intervals],
            **{key: numbers(key) for key in ("standard_error", *scales[:1], "p_value", "q_value")},
            "reason": [entry["reason"] for entry in entries],
        }


class Ranking(_ColumnScores):
    """What each column tells of a target, with the best first; or in a selection, what each adds to those before it."""

    @classmethod
    def merged(cls, parts: Iterable[Ranking]) -> Self:
        """One ranking from those of several blocks of columns for the same target.

        The p-values are adjusted anew, for all the columns.

        Examples
        --------
        >>> parts = [nnfunc.rank(table, "cured", columns=block) for block in (["age"], ["dose", "site"])]
        >>> nnfunc.Ranking.merged(parts).columns[0]
        'dose'
        """
        parts = list(parts)
        labels = {name: label for part in parts for name, label in part._labels.items()}
        return cls(_core.Report.merged([part._report for part in parts]), labels)


class Drift(_ColumnScores):
    """How two tables differ: as a whole, in each column, and in how their columns relate."""

    @cached_property
    def overall(self) -> Estimate:
        """The Jensen–Shannon divergence of all the scored columns together."""
        return Estimate(self._report.parts()[0])

    @property
    def pvalue(self) -> float:
        """That of the null that the tables have the same distribution in those columns."""
        return float(self._record["overall"]["p_value"])

    @property
    def relations(self) -> list[Relation]:
        """The pairs of columns whose correlation surely changed, with the surest first."""
        found = []
        for relation in self._record["relations"]:
            first, second = map(self._label, relation["columns"])
            in_x, in_y = relation["correlations"]
            found.append(Relation((first, second), (in_x, in_y), relation["p_value"]))
        return found

    @property
    def categories(self) -> list[LoneCategory]:
        """The categories that only one table has."""
        return [LoneCategory(**(it | {"column": self._label(it["column"])})) for it in self._record["categories"]]

    @property
    def new_rows(self) -> NDArray[np.intp]:
        """The positions, from 0, of the rows of `y` whose like is ten times rarer in `x`."""
        return np.array(self._record["new_rows"], np.intp) - 1

    def _entries(self, level: float) -> list[dict[str, Any]]:
        entries: list[dict[str, Any]] = self._record_at(level)["columns"]
        return entries

    def _html(self) -> str:
        # The text has the whole in its first paragraph, the columns in the second, and then the rest.
        whole, _, *rest = self.summary().partition("\nnote: ")[0].split("\n\n")
        details = "".join(f"<pre>{html.escape(paragraph)}</pre>" for paragraph in rest)
        return f"<p>{html.escape(whole)}</p>{super()._html()}{details}"


class InformationMatrix(_Scores):
    """The information in every pair of columns. Its arrays are square, with NaN on the diagonal and where unscored."""

    @property
    def columns(self) -> list[Hashable]:
        """All of the table's columns, in its order."""
        return [self._label(name) for name in self._report.columns()]

    def to_pandas(self, confidence_level: float = 0.95, *, what: Square = "value") -> pd.DataFrame:
        """A square frame, like that of `DataFrame.corr`. `what` may be a "correlation", a "p_value" and so on."""
        import pandas as pd

        if what not in _SQUARES:
            raise ValueError(f"what must be one of {', '.join(_SQUARES)}; it is {what!r}")
        return pd.DataFrame(self._numbers(what, confidence_level), pd.Index(self.columns), pd.Index(self.columns))

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draws a heat map, on the scale of a correlation."""
        return _plots.heat_map(ax, self.columns, self._numbers("correlation"))

    @cached_property
    def _square(self) -> Callable[[Square, float], Floats]:
        return lru_cache(len(_SQUARES))(self._report.square)

    def _numbers(self, what: Square, level: float = 0.95) -> Floats:
        return self._square(what, level).copy()

    def _cells(self, level: float) -> Cells:
        """The pairs, with the strongest first."""
        values = self._square("value", level)
        first, second = np.nonzero(np.triu(~np.isnan(values)))
        order = np.argsort(-values[first, second], kind="stable")
        pairs = first[order], second[order]
        columns = self.columns
        cells: dict[str, Sequence[object]] = {
            title: [columns[index] for index in side] for title, side in zip(("column", "other"), pairs, strict=True)
        }
        return cells | {what: self._square(what, level)[pairs].tolist() for what in _SQUARES}

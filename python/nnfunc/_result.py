"""What all results share."""

import html
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from . import _core, _stored

if TYPE_CHECKING:
    import pandas as pd

type Cells = Mapping[str, Sequence[object]]
"""A table, by its columns."""

# A long table is shown with so many rows.
_SHOWN_ROWS = 40


class ConfidenceInterval[End](NamedTuple):
    """The ends of a confidence interval. One that the data cannot bound is infinite."""

    low: End
    high: End


class Result(ABC):
    """What a function returns. It can be printed, compared and pickled."""

    __hash__: ClassVar[None] = None  # type: ignore[assignment]

    def __init__(self, report: _core.Report, labels: Mapping[str, Hashable] | None = None) -> None:
        self._report = report
        self._labels = dict(labels or {})

    @property
    def notes(self) -> list[str]:
        """What was found in the data and what was done about it, with the most important first."""
        return [full for full, _, _ in self._report.notes()]

    def summary(self, confidence_level: float = 0.95, *, verbose: bool = False) -> str:
        """The text that the command prints. With `verbose`, it has the routine notes and leaves no list short."""
        return self._report.text(confidence_level, verbose).rstrip()

    def to_json(self, confidence_level: float = 0.95) -> str:
        """The JSON that the command prints."""
        return self._report.json(confidence_level)

    def to_pandas(self, confidence_level: float = 0.95) -> pd.DataFrame:
        """A data frame, with any intervals in its columns `low` and `high`."""
        import pandas as pd

        return pd.DataFrame(self._cells(confidence_level))

    def __repr__(self) -> str:
        body, *notes = self.summary().split("\nnote: ")
        lines = body.splitlines()
        if len(lines) > 2 * _SHOWN_ROWS:
            hidden = len(lines) - _SHOWN_ROWS
            body = "\n".join([*lines[:_SHOWN_ROWS], f"and {hidden} more lines, which summary() has"])
        return "\nnote: ".join([body, *notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{html.escape(short)}</li>" for _, short, _ in self._report.notes())
        return f"<div>{self._html()}<ul>{notes}</ul></div>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (self._report, self._labels) == (other._report, other._labels)

    def __reduce__(self) -> tuple[object, ...]:
        return _stored.load, (_stored.VERSION, type(self).__name__, self._report.dump(), self._labels)

    @abstractmethod
    def _cells(self, level: float) -> Cells: ...

    def _html(self) -> str:
        return html_table(self._cells(0.95))

    @cached_property
    def _record(self) -> Any:
        return json.loads(self.to_json())

    def _record_at(self, level: float) -> Any:
        return self._record if level == 0.95 else json.loads(self.to_json(level))

    def _label(self, name: str) -> Hashable:
        return self._labels.get(name, name)


def ends(interval: Sequence[float | None]) -> ConfidenceInterval[float]:
    """JSON has null for an open end."""
    low, high = interval
    return ConfidenceInterval(-math.inf if low is None else low, math.inf if high is None else high)


def by_column(rows: Iterable[Mapping[str, object]]) -> Cells:
    """The same table as rows that all have the same keys."""
    cells: dict[str, list[object]] = {}
    for row in rows:
        for key, value in row.items():
            cells.setdefault(key, []).append(value)
    return cells


def html_table(cells: Cells) -> str:
    def shown(value: object) -> str:
        if isinstance(value, float):
            return "" if math.isnan(value) else f"{value:.4g}"
        return "" if value is None else html.escape(str(value))

    rows = zip(*(column[:_SHOWN_ROWS] for column in cells.values()), strict=True)
    head = "".join(f"<th>{html.escape(title)}</th>" for title in cells)
    body = "".join("<tr>" + "".join(f"<td>{shown(value)}</td>" for value in row) + "</tr>" for row in rows)
    hidden = max(map(len, cells.values()), default=0) - _SHOWN_ROWS
    rest = f"<p>and {hidden} more rows</p>" if hidden > 0 else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"

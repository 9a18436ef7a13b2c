"""Results on matplotlib's axes. Nothing here imports matplotlib until it draws."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._result import Cells, ends

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More bars, or more names beside a heat map, could not be read.
_MOST_NAMES = 40

# A bar is pale if its adjusted p-value is above this.
_DISCOVERY_RATE = 0.05

_BAND_OPACITY = 0.2


def extrapolation(ax: Axes | None, record: Mapping[str, Any]) -> Axes:
    """For the JSON of an estimate."""
    ax = _axes(ax)
    ax.plot(0, record["value"], "o", color="C1", markersize=9, label="estimate")
    if record["curve"]:
        ranks, values, fitted = (_floats([it[key] for it in record["curve"]]) for key in ("rank", "value", "fitted"))
        radii = (ranks / ranks.max()) ** (1 / record["dimension"])
        ax.plot(radii, values, "o", color="C0", markersize=4, label="estimate at each rank")
        ax.plot([0, *radii], [record["value"], *fitted], color="C1", label="extrapolation to radius zero")
    interval = _floats(ends(record["interval"]))
    ax.update_datalim([(0, end) for end in interval if np.isfinite(end)])
    ax.autoscale_view()
    limits = ax.get_ylim()
    title = f"{100 * record['level']:g}% interval" + ("" if np.isfinite(interval).all() else ", which is open")
    ax.axhspan(*interval.clip(*limits), color="C1", alpha=_BAND_OPACITY, linewidth=0, label=title)
    ax.set(xlim=(-0.03, 1.03), ylim=limits, xlabel="radius of the ball, relative to the largest")
    ax.set(title=_plain(record["name"]), ylabel=record["unit"])
    ax.legend()
    return ax


def bars(ax: Axes | None, names: Sequence[object], cells: Cells, unit: str) -> Axes:
    """The `cells` start with a row for each name."""
    ax = _axes(ax)
    count = min(len(names), _MOST_NAMES)
    values, low, high = (_floats(cells[key][:count]) for key in ("value", "low", "high"))
    is_sure = _floats(cells.get("q_value", [0] * count)[:count]) <= _DISCOVERY_RATE
    places = np.arange(count)
    ax.barh(places, values, color=[("C0", 0.8 if sure else 0.3) for sure in is_sure])
    edge = _edge(values, low, high)
    is_open = np.isinf(high)
    ax.hlines(places, low, np.minimum(high, edge), color="black")
    ax.plot(np.full(is_open.sum(), edge), places[is_open], ">", color="black")
    ax.set_yticks(places, [_plain(name) for name in names[:count]])
    ax.set(ylim=(max(count, 1) - 0.5, -0.5), xlabel=unit)
    if count < len(names):
        ax.set_title(f"The first {count} of {len(names)}")
    return ax


def by_lag(ax: Axes | None, lines: Mapping[str, Cells], unit: str | None) -> Axes:
    ax = _axes(ax)
    drawn = []
    for cells in lines.values():
        order = np.argsort(_floats(cells["lag"]))
        lags, values, low, high = (_floats(cells[key])[order] for key in ("lag", "value", "low", "high"))
        (line,) = ax.plot(lags, values, "o-", markersize=4)
        top = np.minimum(high, _edge(values, low, high))
        ax.fill_between(lags, low, top, color=line.get_color(), alpha=_BAND_OPACITY, linewidth=0)
        ax.plot(lags[np.isinf(high)], top[np.isinf(high)], "^", color=line.get_color())
        drawn.append(line)
    ax.axhline(0, color="grey", linewidth=0.8)
    ax.locator_params("x", integer=True)
    ax.set(xlabel="lag (rows)", ylabel=unit)
    ax.legend(drawn, [_plain(name) for name in lines])
    return ax


def heat_map(ax: Axes | None, names: Sequence[object], correlations: NDArray[np.float64]) -> Axes:
    ax = _axes(ax)
    image = ax.imshow(correlations, cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="information, as a correlation")
    if len(names) <= _MOST_NAMES:
        labels = [_plain(name) for name in names]
        ax.set_xticks(range(len(names)), labels, rotation=90)
        ax.set_yticks(range(len(names)), labels)
    return ax


def pvalue(ax: Axes | None, record: Mapping[str, Any]) -> Axes:
    """For the JSON of a test."""
    ax = _axes(ax)
    least = 1 / (record["permutations"] + 1)
    ax.hlines(0, least, 1, color="grey", label=f"what {record['permutations']} permutations can give")
    ax.plot(record["p_value"], 0, "o", color="C1", markersize=9, label=f"p = {record['p_value']:.3g}")
    ax.set(xscale="log", xlabel="p-value", yticks=[], title=f"Test that {record['null']}")
    ax.legend()
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot() needs matplotlib, which nnfunc's extra `plot` installs") from error
    return pyplot.subplots(layout="constrained")[1]


def _floats(values: Sequence[object]) -> NDArray[np.float64]:
    return np.array(values, np.float64)


def _edge(*numbers: NDArray[np.float64]) -> float:
    """Where an open end is drawn: a little beyond all that is finite."""
    joined = np.concatenate(numbers)
    return 1.1 * float(joined[np.isfinite(joined)].max(initial=0))


def _plain(name: object) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return str(name).replace("$", r"\$")

"""Error and coverage of the entropy on real rows.

No table's own entropy is known, but two kinds of difference are. If Y is drawn given a row X from a known law,
H(X, Y) − H(X) is that law's mean entropy. An invertible map changes the entropy by its mean log Jacobian. The two
entropies of a difference come from different rows, so their errors are independent. The peer is the debiased k = 4
estimator on z-scored columns.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import special_ortho_group

import nnfunc
import tables
from common import Array, Estimate, Rng, common_options, estimate, geometric_mean, in_parallel, positive, rmse
from planted import signal
from textbook import log_density

CHANGES = ["curved", "patchy", "columns", "shear", "rotation"]
MOST_COLUMNS = 10


def continuous(table: Array, rng: Rng) -> Array:
    """Each value spread evenly over the cell that reaches halfway to its neighbours, so that the rows have a density."""
    columns = []
    for column in table.T:
        values, index = np.unique(column, return_inverse=True)
        gaps = np.diff(values)
        below, above = np.r_[gaps[0], gaps] / 2, np.r_[gaps, gaps[-1]] / 2
        columns.append(column + rng.uniform(-below[index], above[index]))
    return np.column_stack(columns)


class Change(NamedTuple):
    truth: float  # what it adds to the entropy
    draw: Callable[[Array], Array]  # from row numbers


def change(kind: str, table: Array, rng: Rng) -> Change:
    z = (table - np.median(table, 0)) / table.std(0)
    to_z = -np.log(table.std(0)).sum()
    if kind in ("curved", "patchy"):
        h = signal(kind, table, rng)
        centre, scale = 2 * h, 0.33 * np.exp(0.3 * h)
        return Change(
            np.mean(np.log(scale) + 2), lambda rows: np.c_[table[rows], rng.logistic(centre[rows], scale[rows])]
        )
    if kind == "columns":
        return Change(to_z + np.mean(np.log(2 / np.hypot(1, 2 * z)).sum(1)), lambda rows: np.arcsinh(2 * z[rows]))
    if kind == "rotation":
        rotated = z @ special_ortho_group.rvs(z.shape[1], random_state=rng)
        return Change(to_z, lambda rows: rotated[rows])
    target, first, second = rng.choice(z.shape[1], 3, replace=False)
    log_scale = 0.7 * np.tanh(z[:, first])
    z[:, target] = z[:, target] * np.exp(log_scale) + np.sin(1.5 * z[:, second])
    return Change(to_z + log_scale.mean(), lambda rows: z[rows])


def by_peer(x: Array) -> float:
    return float(-log_density(x, x, x.std(0), own=True).mean())


def difference(after: Array, before: Array) -> Estimate:
    a, b = (estimate(nnfunc.entropy, rows) for rows in (after, before))
    value = a.value - b.value
    return Estimate(
        value, value - np.hypot(a.value - a.low, b.high - b.value), value + np.hypot(a.high - a.value, b.value - b.low)
    )


class Problem(NamedTuple):
    place: int
    name: str
    table: Array
    kind: str


class Cell(NamedTuple):
    table: str
    change: str
    rmse: float
    ratio: float  # RMSE over the peer's
    coverage: float
    width: float  # standard error that the interval implies, over RMSE


def samples(options: argparse.Namespace, problem: Problem) -> tuple[float, list[tuple[Array, Array]]]:
    """The true difference, and pairs of samples after and before the change."""
    rng = np.random.default_rng([options.seed, problem.place, CHANGES.index(problem.kind)])
    table = continuous(rng.permutation(problem.table)[: tables.MOST_ROWS, :MOST_COLUMNS], rng)
    truth, draw = change(problem.kind, table, rng)
    halves = [rng.choice(len(table), (2, options.rows), replace=False) for _ in range(options.reps)]
    return truth, [(draw(first), table[second]) for first, second in halves]


def score(options: argparse.Namespace, problem: Problem) -> Cell:
    truth, pairs = samples(options, problem)
    value, low, high = np.array([difference(*pair) for pair in pairs]).T
    error = rmse(value, truth)
    peer_error = rmse([by_peer(after) - by_peer(before) for after, before in pairs], truth)
    coverage = np.mean((low <= truth) & (truth <= high))
    return Cell(problem.name, problem.kind, error, error / peer_error, coverage, np.median(high - low) / 3.92 / error)


def summary(cells: list[Cell]) -> tuple[float, float, float, float]:
    error, ratio, coverage, width = np.array([cell[2:] for cell in cells]).T
    return geometric_mean(error), geometric_mean(ratio), coverage.mean(), geometric_mean(width)


def report(cells: list[Cell]) -> None:
    print(f"{'':12}{'RMSE':>8}{'over peer':>11}{'coverage':>10}{'width':>7}")
    for field in "table", "change":
        for key in dict.fromkeys(getattr(cell, field) for cell in cells):
            figures = summary([cell for cell in cells if getattr(cell, field) == key])
            print("{:12}{:8.3f}{:11.2f}{:10.3f}{:7.2f}".format(key, *figures))
        print()
    print("all: RMSE {:.3f}, over the peer's {:.3f}, coverage {:.3f}, width {:.2f}".format(*summary(cells)))


def main() -> None:
    parser = common_options(__doc__, reps=3)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="holds magic04.data")
    parser.add_argument("--held-out", action="store_true", help="other tables, for a last check only")
    parser.add_argument("--rows", type=positive, default=2000)
    options = parser.parse_args()

    listed = tables.held_out() if options.held_out else tables.usual(options.data)
    # The first columns of "wide" are those of the telescope.
    loaded = [(name, table) for name, table in listed.items() if table is not None and name != "wide"]
    if 2 * options.rows > (most := min(tables.MOST_ROWS, *(len(table) for _, table in loaded))):
        parser.error(f"--rows can be at most {most // 2}")
    problems = [Problem(list(listed).index(name), name, table, kind) for name, table in loaded for kind in CHANGES]
    report(list(in_parallel(partial(score, options), problems, options.jobs)))


if __name__ == "__main__":
    main()

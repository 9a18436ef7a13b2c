"""Error and coverage on real tables, against known truths.

The rows are real, with their rounding, atoms, tails and curved surfaces. A label or a number is drawn for each from a
known law given the row, so every information and divergence is a plain mean over the table. The peer is the estimator
of Kraskov, Stögbauer and Grassberger (Ross's for labels, Frenzel and Pompe's given a condition), on normal scores.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import digamma, entr, expit, ndtri, softmax
from scipy.stats import logistic, rankdata

import nnfunc
import tables
from common import Array, Estimate, Rng, common_options, estimate, geometric_mean, in_parallel, positive, rmse

USUAL_SIGNALS = ["none", "sparse", "dense", "curved", "patchy"]
HELD_OUT_SIGNALS = ["rules", "bump", "ratio", "three-way"]
SIGNALS = USUAL_SIGNALS + HELD_OUT_SIGNALS
MEASURES = ["class", "kl", "js", "number", "blocks", "given"]
K = 4  # the peer's rank
BLOCK = 256  # rows whose distances the peer holds at once
TOLERANCE = 1e-6  # of the truths


def normal_scores(x: Array) -> Array:
    return np.asarray(ndtri((rankdata(x, axis=0) - 0.5) / len(x)))


def squared_distances(a: Array, b: Array) -> Array:
    return np.asarray(np.maximum((a * a).sum(1)[:, None] - 2 * a @ b.T + (b * b).sum(1), 0))


def signal(kind: str, table: Array, rng: Rng) -> Array:
    """A function of the row, between −1 and 1."""
    z = normal_scores(table)
    fine = np.flatnonzero([len(np.unique(column)) > 30 for column in table.T])
    chosen = rng.choice(fine, 3, replace=False)
    a, b, c = z[:, chosen].T
    sizes = np.abs(table[:, chosen])
    centres = rng.choice(z, 30, replace=False)
    distances = squared_distances(z, centres)
    h = {
        "none": 0 * a,
        "sparse": a - 0.7 * b,
        "dense": z @ rng.standard_normal(int(z.shape[1])),
        "curved": a * b + np.sin(2 * c),
        "patchy": softmax(-2 * distances / np.median(distances.min(1)), 1) @ rng.standard_normal(30),
        "rules": np.where(a > 0.3, np.where(b > 0.6, -1, 1), np.where(c > -0.2, 0.4, -0.7)),
        "bump": np.exp(-((z - centres[0])[:, chosen] ** 2).sum(1) / 2),
        # The angle rises with the ratio of two raw columns, and is defined where they are zero.
        "ratio": np.arctan2(sizes[:, 0] / sizes[:, 0].mean(), sizes[:, 1] / sizes[:, 1].mean()),
        "three-way": np.tanh(2 * a) * np.tanh(2 * b) * np.tanh(2 * c),
    }[kind]
    return np.asarray(np.tanh((h - h.mean()) / (2 * h.std() + 1e-300)))


class Problem(NamedTuple):
    truth: float
    draw: Callable[[Array], list[Array]]  # from row numbers: two samples, or X, Y and any condition


def problems(table: Array, other: Array, h: Array, rng: Rng) -> dict[str, Problem]:
    """A problem for each measure. The rows of `other` are unrelated columns that pad Y."""
    chance = expit(3 * h - 0.5)
    share = chance.mean()
    f, g = chance / share, (1 - chance) / (1 - share)

    def labelled(rows: Array) -> list[Array]:
        return [table[rows], 1.0 * (rng.random((len(rows), 1)) < chance[rows, None])]

    def split(rows: Array) -> list[Array]:
        return by_label(*labelled(rows))

    centre, scale = 2 * h[:, None], 0.33 * np.exp(0.3 * h[:, None])
    grid = np.linspace(-8, 8, 401)
    number_entropy = entr(logistic.pdf(grid, centre, scale).mean(0)).sum() * (grid[1] - grid[0])
    number_truth = number_entropy - np.mean(np.log(scale) + 2)

    def numbered(rows: Array) -> list[Array]:
        return [table[rows], rng.logistic(centre[rows], scale[rows])]

    def blocks(rows: Array) -> list[Array]:
        x, y = numbered(rows)
        return [x, np.c_[rng.choice(other, len(rows), replace=False), y]]

    correlation = rng.choice([0, 0.45])

    def conditioned(rows: Array) -> list[Array]:
        a, b = rng.standard_normal((2, len(rows), 1))
        mixed = correlation * a + np.sqrt(1 - correlation**2) * b
        return [centre[rows] + 0.6 * a, centre[rows] + 0.6 * mixed, table[rows]]

    return {
        "class": Problem(np.mean(chance * np.log(f) + (1 - chance) * np.log(g)), labelled),
        "kl": Problem(np.mean(f * np.log(f / g)), split),
        "js": Problem(np.mean(f * np.log(2 * f / (f + g)) + g * np.log(2 * g / (f + g))) / 2, split),
        "number": Problem(number_truth, numbered),
        "blocks": Problem(number_truth, blocks),
        "given": Problem(-0.5 * np.log(1 - correlation**2), conditioned),
    }


def by_label(x: Array, labels: Array) -> list[Array]:
    return [x[labels[:, 0] == 1], x[labels[:, 0] == 0]]


def untied_scores(points: Array) -> Array:
    return normal_scores(points) + 1e-7 * np.random.default_rng(points.shape).standard_normal(points.shape)


def in_blocks(points: Array) -> Iterator[Array]:
    return (points[start : start + BLOCK] for start in range(0, len(points), BLOCK))


def kth(distances: Array, k: int) -> Array:
    return np.partition(distances, k, 1)[:, k : k + 1]


def kraskov(parts: list[Array]) -> float:
    """The information between the first two parts, given the third if there is one."""
    scores, terms = [untied_scores(part) for part in parts], []
    for blocks in zip(*map(in_blocks, scores)):
        x, y, *given = (cdist(block, whole, "chebyshev") for block, whole in zip(blocks, scores))
        z = given[0] if given else np.zeros_like(x)
        xz, yz = np.maximum(x, z), np.maximum(y, z)
        radii = kth(np.maximum(xz, yz), K)
        in_xz, in_yz, in_z = (digamma((distances < radii).sum(1)) for distances in (xz, yz, z))
        terms.append(digamma(K) + in_z - in_xz - in_yz)
    return float(np.concatenate(terms).mean())


def ross(measure: str, x: Array, y: Array) -> float:
    """The KL divergence of two samples, or the information in which of them a row is from."""
    pooled = untied_scores(np.r_[x, y])
    xs, ys = slice(0, len(x)), slice(len(x), None)

    def ln_ratio(rows: slice, members: slice) -> Array:
        """ln of the members' density over the pooled one, from the pooled rank of the K-th member."""
        apart = rows != members
        blocks = (cdist(block, pooled) for block in in_blocks(pooled[rows]))
        ranks = np.concatenate([(block < kth(block[:, members], K - apart)).sum(1) for block in blocks])
        return np.asarray(digamma(K) - digamma(ranks) + digamma(len(pooled)) - digamma(len(pooled[members]) + apart))

    if measure == "kl":
        return float(np.mean(ln_ratio(xs, xs) - ln_ratio(xs, ys)))
    return float(np.r_[ln_ratio(xs, xs), ln_ratio(ys, ys)].mean())


def by_peer(measure: str, parts: list[Array]) -> float:
    if measure == "class":
        return ross("class", *by_label(*parts))
    if measure == "kl":
        return ross("kl", *parts)
    if measure == "js":
        even = min(map(len, parts))
        return ross("class", parts[0][:even], parts[1][:even])
    return kraskov(parts)


def by_nnfunc(measure: str, parts: list[Array]) -> Estimate:
    if measure in ("kl", "js"):
        return estimate(getattr(nnfunc, measure), *parts)
    return estimate(nnfunc.mutual_information, *parts[:2], given=parts[2] if parts[2:] else None)


class Planting(NamedTuple):
    """One kind of signal in one table."""

    place: int
    name: str
    table: Array
    kind: str


class Cell(NamedTuple):
    measure: str
    table: str
    signal: str
    rmse: float
    ratio: float  # RMSE over the peer's
    coverage: float
    width: float  # standard error that the interval implies, over RMSE


def score(options: argparse.Namespace, other: Array, planting: Planting) -> list[Cell]:
    rng = np.random.default_rng([options.seed, planting.place, SIGNALS.index(planting.kind)])
    table, cells = rng.permutation(planting.table)[: tables.MOST_ROWS], []
    for measure, (truth, draw) in problems(table, other, signal(planting.kind, table, rng), rng).items():
        # Drawn for every measure, so that leaving one out changes no other.
        samples = [draw(rng.choice(len(table), options.rows, replace=False)) for _ in range(options.reps)]
        if measure not in options.measures:
            continue
        value, low, high = np.array([by_nnfunc(measure, parts) for parts in samples]).T
        error, peer_error = rmse(value, truth), rmse([by_peer(measure, parts) for parts in samples], truth)
        coverage = np.mean((low - TOLERANCE <= truth) & (truth <= high + TOLERANCE))
        width = np.median(high - low) / 3.92 / error
        cells.append(Cell(measure, planting.name, planting.kind, error, error / peer_error, coverage, width))
    return cells


def summary(cells: list[Cell]) -> tuple[float, float, float, float]:
    error, ratio, coverage, width = np.array([cell[3:] for cell in cells]).T
    return geometric_mean(error), geometric_mean(ratio), coverage.mean(), geometric_mean(width)


def report(cells: list[Cell]) -> None:
    print(f"{'':12}{'RMSE':>8}{'over peer':>11}{'coverage':>10}{'width':>7}")
    for field in "measure", "table", "signal":
        for key in dict.fromkeys(getattr(cell, field) for cell in cells):
            figures = summary([cell for cell in cells if getattr(cell, field) == key])
            print("{:12}{:8.4f}{:11.2f}{:10.3f}{:7.2f}".format(key, *figures))
        print()
    line = "RMSE {:.4f}, over the peer's {:.3f}, coverage {:.3f}, width {:.2f}"
    print("all:", line.format(*summary(cells)))
    # An estimate that is held at 0 can hit a truth of 0 every time, and one such cell swamps a geometric mean.
    inexact = [cell for cell in cells if cell.rmse >= TOLERANCE]
    if 0 < len(inexact) < len(cells):
        print(f"without the {len(cells) - len(inexact)} cells that have no error:", line.format(*summary(inexact)))


def main() -> None:
    parser = common_options(__doc__, reps=5)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="holds magic04.data")
    parser.add_argument("--held-out", action="store_true", help="other tables and signals, for a last check only")
    parser.add_argument("--measures", nargs="+", default=MEASURES, choices=MEASURES)
    parser.add_argument("--signals", nargs="+", choices=SIGNALS)
    parser.add_argument("--rows", type=positive, default=2000)
    options = parser.parse_args()

    listed = tables.held_out() if options.held_out else tables.usual(options.data)
    loaded = {name: table for name, table in listed.items() if table is not None}
    if missing := [name for name in listed if name not in loaded]:
        print(f"Without --data, these tables are left out: {', '.join(missing)}.\n")
    if options.rows > (most := min(tables.MOST_ROWS, *map(len, loaded.values()))):
        parser.error(f"--rows can be at most {most}")
    kinds = options.signals or (HELD_OUT_SIGNALS if options.held_out else USUAL_SIGNALS)
    plantings = [
        Planting(list(listed).index(name), name, table, kind) for name, table in loaded.items() for kind in kinds
    ]
    other = next(iter(loaded.values()))[:, :3]
    report([cell for cells in in_parallel(partial(score, options, other), plantings, options.jobs) for cell in cells])


if __name__ == "__main__":
    main()

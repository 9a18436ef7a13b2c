"""Error and coverage on laws whose densities are known.

The baseline is what a careful user of other tools gets: the debiased k = 4 estimator on z-scored columns.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import digamma, expit, polygamma

import nnfunc
from common import Array, common_options, estimate, geometric_mean, in_parallel, positive, rmse
from families import FITTED, families, log_ball_volume

FUNCTIONS: dict[str, Callable[..., nnfunc.Estimate]] = {
    "entropy": nnfunc.entropy,
    "kl": nnfunc.kl,
    "renyi": partial(nnfunc.renyi, order=0.75),
    "custom": nnfunc.Functional("v / (u + v)").estimate,
}
K = 4  # the baseline's rank
TRUTH_ROWS = 400_000


def functionals(log_f: Array, log_g: Array, second: float = 0, fourth: float = 0) -> dict[str, float]:
    """From the log densities at a sample of f.

    To each φ are added `second` and `fourth` times its derivatives of those orders in ln(g/f).
    """
    t = log_g - log_f
    s = expit(t)
    curvature = s * (1 - s) * (1 - 2 * s)
    return {
        "entropy": -log_f.mean(),
        "kl": -t.mean(),
        "renyi": -4 * np.log(np.exp(t / 4).mean() * (1 + second / 4**2 + fourth / 4**4)),
        "custom": np.mean(s + curvature * (second + fourth * (1 - 12 * s * (1 - s)))),
    }


def log_density(sample: Array, queries: Array, sd: Array, own: bool) -> Array:
    """At rank K, after each column is divided by `sd`. If the queries are the sample's `own` rows, each skips itself."""
    d = sample.shape[1]
    radii = cKDTree(sample / sd).query(queries / sd, [K + own])[0]
    log_volumes = log_ball_volume(d) + np.log(sd).sum() + d * np.log(radii)
    return np.asarray(digamma(K) - digamma(len(sample) + 1 - own) - log_volumes)


def baselines(x: Array, y: Array) -> dict[str, float]:
    sd = np.sqrt(np.average([x.var(0), y.var(0)], 0, [len(x), len(y)]))
    log_f, log_g = log_density(x, x, sd, own=True), log_density(y, x, sd, own=False)
    # Each log density has log-gamma noise. These terms undo that of their difference to the fourth order.
    variance, fourth_cumulant = float(polygamma(1, K)), float(polygamma(3, K))
    return functionals(log_f, log_g, -variance, variance**2 / 2 - fourth_cumulant / 12)


class Problem(NamedTuple):
    family: str
    truths: dict[str, float]
    samples: list[tuple[Array, Array]]


def problems(options: argparse.Namespace) -> Iterator[Problem]:
    rng = np.random.default_rng(options.seed)
    for d in options.dims:
        for family, (f, g) in families(d, options.data).items():
            z = f.draw(rng, TRUTH_ROWS)
            truths = functionals(f.logpdf(z), g.logpdf(z))
            wanted = {name: truth for name, truth in truths.items() if name in options.functionals}
            for m, n in options.sizes:
                yield Problem(family, wanted, [(f.draw(rng, m), g.draw(rng, n)) for _ in range(options.reps)])


class Cell(NamedTuple):
    functional: str
    family: str
    d: int
    m: int
    n: int
    ratio: float  # RMSE over the baseline's
    coverage: float
    width: float  # standard error that the interval implies, over RMSE


def score(problem: Problem) -> list[Cell]:
    family, truths, samples = problem
    (m, d), n = samples[0][0].shape, len(samples[0][1])
    base, cells = [baselines(x, y) for x, y in samples], []
    for name, truth in truths.items():
        estimates = [estimate(FUNCTIONS[name], *([x] if name == "entropy" else [x, y])) for x, y in samples]
        value, low, high = np.array(estimates).T
        error, base_error = rmse(value, truth), rmse([values[name] for values in base], truth)
        coverage, width = np.mean((low <= truth) & (truth <= high)), np.median(high - low) / 3.92 / error
        cells.append(Cell(name, family, d, m, n, error / base_error, coverage, width))
    return cells


def summary(cells: list[Cell]) -> tuple[float, float, float]:
    ratio, coverage, width = np.array([cell[-3:] for cell in cells]).T
    return geometric_mean(ratio), coverage.mean(), geometric_mean(width)


def report(cells: list[Cell]) -> None:
    print(f"{'':14}{'RMSE ratio':>11}{'coverage':>10}{'width':>7}")
    for field in "functional", "d", "family", "m":
        for key in dict.fromkeys(getattr(cell, field) for cell in cells):
            label = key if isinstance(key, str) else f"{field} = {key}"
            figures = summary([cell for cell in cells if getattr(cell, field) == key])
            print("{:14}{:11.2f}{:10.3f}{:7.2f}".format(label, *figures))
        print()
    worst = {
        "largest ratio": sorted(cells, key=lambda cell: -cell.ratio),
        "lowest coverage": sorted(cells, key=lambda cell: cell.coverage),
    }
    for title, ordered in worst.items():
        for cell in ordered[:4]:
            print("{}: {} {} d={} m={} n={} ratio {:.2f} coverage {:.2f}".format(title, *cell[:-1]))
    print("all: RMSE ratio {:.3f}, coverage {:.3f}, width {:.2f}".format(*summary(cells)))


def sizes(text: str) -> tuple[int, int]:
    m, n = map(positive, text.split("x"))
    return m, n


def main() -> None:
    parser = common_options(__doc__, reps=20)
    files = " and ".join(file for file, _, _ in FITTED.values())
    parser.add_argument("--data", type=Path, metavar="FOLDER", help=f"holds {files}")
    parser.add_argument("--functionals", nargs="+", default=list(FUNCTIONS), choices=FUNCTIONS)
    parser.add_argument("--dims", type=positive, nargs="+", default=[1, 2, 3, 5, 8, 12])
    parser.add_argument(
        "--sizes", type=sizes, nargs="+", default=[(500, 500), (3000, 1000), (2000, 6000)], metavar="MxN"
    )
    options = parser.parse_args()

    if options.data is None:
        print(f"Without --data, these families are left out: {', '.join(FITTED)}.\n")
    scored = in_parallel(score, problems(options), options.jobs)
    report([cell for cells in scored for cell in cells])


if __name__ == "__main__":
    main()

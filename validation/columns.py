"""The jobs on whole tables, for signals planted in real tables of 30 to 200 columns.

`rank` holds each column's information against scikit-learn's, and counts true nulls with p ≤ 0.05. `given` counts those
given other columns. `select` counts the runs that find exactly the planted columns, of all runs and of those in which
none has a twin. `drift` counts alarms at the 5% level, beside those of Kolmogorov–Smirnov and χ² tests on each column with
Bonferroni's correction, and gives the shares of the columns whose interval reaches 0 and of the runs that list new rows.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import entr, expit
from scipy.stats import chi2_contingency, ks_2samp, logistic, rankdata
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

import nnfunc
import tables
from common import QUIETLY, Array, Rng, common_options, geometric_mean, in_parallel, positive, rmse
from planted import normal_scores

SHAPES: dict[str, Callable[[Array], Array]] = {
    "none": np.zeros_like,
    "linear": lambda z: z,
    "bowl": lambda z: np.minimum(z * z, 6),
    "wave": lambda z: np.sin(4 * z),
    "step": lambda z: 1.0 * (z > 0.5),
    "tail": lambda z: np.clip(z, 1, 3),
}
CHANGES = ["none", "shift", "spread", "atom", "gaps", "category", "relation"]
SIZE_RATIOS = [1, 4, 10]  # of the two tables of a drift
SHARE = 0.3  # of the rarer label
NOISE = 0.55  # the scale of a logistic law of variance 1
TWIN_SHARE = 0.9  # of a column's variance, which its twin explains
TWIN_BINS = 50
MOST_CODES = 12  # scikit-learn is told that a column with so few values is discrete


class Trial(NamedTuple):
    table: str
    kind: str
    rep: int


class Planted(NamedTuple):
    rows: Array
    truth: float
    oracle: float  # the sample's mean of the true pointwise information, whose error no estimator can avoid


wide = cache(tables.wide)


def drawn(options: argparse.Namespace, trial: Trial) -> tuple[pd.DataFrame, Rng]:
    """The table in a random order, and the trial's random numbers."""
    rng = np.random.default_rng([options.seed, crc32(f"{trial.table} {trial.kind}".encode()), trial.rep])
    table = wide(options.held_out)[trial.table]
    return table.iloc[rng.permutation(len(table))].reset_index(drop=True), rng


def cells(
    options: argparse.Namespace, kinds: Sequence[str], work: Callable[[argparse.Namespace, Trial], Any]
) -> Iterator[tuple[str, str, list[Any]]]:
    """For each table and kind, the outcome of each data set."""
    places = [(table, kind) for table in wide(options.held_out) for kind in kinds]
    trials = (Trial(*place, rep) for place in places for rep in range(options.reps))
    outcomes = in_parallel(partial(work, options), trials, options.jobs)
    for place in places:
        yield *place, [next(outcomes) for _ in range(options.reps)]


def is_text(column: pd.Series) -> bool:
    return column.dtype.kind not in "if"


def as_numbers(column: pd.Series) -> Array:
    """With codes for text, and a missing value below all others."""
    values = np.asarray(pd.factorize(column)[0] if is_text(column) else column, float)
    return np.asarray(np.nan_to_num(values, nan=np.nanmin(values) - 3 * np.nanstd(values) - 1))


def effect(column: pd.Series, shape: str, rng: Rng) -> Array:
    """A function of the value, with the mean 0 and the variance 1 unless it is constant."""
    if is_text(column):
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        h = rng.standard_normal(codes.max() + 1)[codes] * (shape != "none")
    else:
        h = SHAPES[shape](normal_scores(as_numbers(column)))
    return np.asarray(np.clip((h - h.mean()) / (h.std() + 1e-9), -4, 4))


def tilted(h: Array, labels: Array, rng: Rng) -> Planted:
    """For each label a row of the table, such that the log odds are h plus a constant."""
    chance = expit(h + brentq(lambda offset: expit(h + offset).mean() - SHARE, -20, 20))
    rows = [rng.choice(len(h), len(labels), p=weights / weights.sum()) for weights in (1 - chance, chance)]
    information = entr([SHARE, 1 - SHARE]).sum() - np.mean(entr(chance) + entr(1 - chance))
    chosen = np.where(labels, rows[1], rows[0])
    ratios = np.where(labels, chance[chosen] / SHARE, (1 - chance[chosen]) / (1 - SHARE))
    return Planted(chosen, information, np.log(ratios).mean())


def aligned(h: Array, numbers: Array, rng: Rng) -> Planted:
    """For each number a row of the table, such that the number rises with h plus noise."""
    rows = rng.choice(len(h), len(numbers))
    noisy = rng.logistic(h[rows], NOISE)
    grid = np.linspace(h.min() - 9, h.max() + 9, 400)
    counts, edges = np.histogram(h, 2000)
    centres = (edges[1:] + edges[:-1])[:, None] / 2
    density = counts @ logistic.pdf(grid, centres, NOISE) / len(h)
    information = entr(density).sum() * (grid[1] - grid[0]) - np.log(NOISE) - 2
    oracle = np.log(logistic.pdf(noisy, h[rows], NOISE) / np.interp(noisy, grid, density)).mean()
    return Planted(rows[np.argsort(noisy)][np.argsort(np.argsort(numbers))], information * h.any(), oracle * h.any())


def one_ranking(options: argparse.Namespace, trial: Trial) -> pd.DataFrame:
    """Each column is drawn anew given the target, so that its own information is known exactly."""
    table, rng = drawn(options, trial)
    is_label = trial.kind == "label"
    target = rng.random(options.rows) < SHARE if is_label else rng.lognormal(size=options.rows)
    planted, found = {}, []
    for name, column in table.items():
        shape = rng.choice(list(SHAPES))
        h = effect(column, shape, rng) * np.exp(rng.uniform(np.log(0.1), np.log(2)))
        rows, truth, oracle = (tilted if is_label else aligned)(h, target, rng)
        planted[name] = column.iloc[rows].reset_index(drop=True)
        label = ("text" if is_text(column) else shape) if h.any() else "none"
        found.append({"column": name, "shape": label, "truth": truth, "oracle": oracle})
    frame = pd.DataFrame(planted)
    discrete = [is_text(column) or column.nunique() <= MOST_CODES for _, column in frame.items()]
    numbers = np.column_stack([as_numbers(column) for _, column in frame.items()])
    numbers[:, discrete] = rankdata(numbers[:, discrete], "dense", axis=0)
    peer = mutual_info_classif if is_label else mutual_info_regression
    scores = peer(numbers, target, discrete_features=np.array(discrete), random_state=0)
    ours = nnfunc.rank(frame, target, **QUIETLY).to_pandas()
    return pd.DataFrame(found).assign(peer=scores).merge(ours.dropna(subset="value"), on="column")


def rank(options: argparse.Namespace) -> None:
    found = [
        pd.concat(runs).assign(table=table, target=kind)
        for table, kind, runs in cells(options, ["label", "number"], one_ranking)
    ]
    scores = pd.concat(found, ignore_index=True)
    low, high = scores.low, scores.high.replace(np.inf, np.nan)
    scores["covers"] = (low - 1e-6 <= scores.truth) & ~(high + 1e-6 < scores.truth)
    scores["width"] = (high - low) / 3.92
    scores["truth is"] = pd.cut(scores.truth, [-1, 1e-6, 0.01, 0.1, 9], labels=["0", "< 0.01", "< 0.1", "more"])

    def line(label: str, some: pd.DataFrame) -> str:
        ours, peer, oracle = (rmse(some[column] - some.truth, 0) for column in ("value", "peer", "oracle"))
        width = np.sqrt(np.nanmean(some.width**2)) / ours
        figures = f"{ours:8.4f}{ours / peer:11.2f}{oracle / peer:11.2f}"
        return f"{label:20}{(some.value - some.truth).mean():8.4f}{figures}{some.covers.mean():8.3f}{width:7.2f}"

    print(f"{'':20}{'bias':>8}{'RMSE':>8}{'over peer':>11}{'oracle':>11}{'covers':>8}{'width':>7}")
    for field in "table", "target", "shape", "truth is":
        for key, some in scores.groupby(field, observed=True):
            print(line(f"{field} {key}", some))
    print(line("all", scores))
    nulls = scores[scores["truth is"] == "0"].p_value
    print(
        f"of {len(nulls)} true nulls, {np.mean(nulls <= 0.05):.3f} have p ≤ 0.05, and {np.mean(nulls <= 0.005):.4f} ≤ 0.005"
    )
    squares = scores.assign(ours=(scores.value - scores.truth) ** 2, theirs=(scores.peer - scores.truth) ** 2)
    by_column = squares.groupby(["table", "column"])[["ours", "theirs"]].mean()
    print(f"geometric mean over the columns: {geometric_mean(np.sqrt(by_column.ours / by_column.theirs)):.2f}")


def with_target(table: pd.DataFrame, kind: str, rng: Rng) -> tuple[pd.DataFrame, list[str]]:
    """The table with a target that depends on four columns, of which two matter only as a product if it has a pair."""
    plain = [name for name, column in table.items() if column.value_counts(normalize=True, dropna=False).iloc[0] < 0.7]
    fine = [name for name in plain if not is_text(table[name])]
    names = list(rng.choice(fine, 2, replace=False))
    names += list(rng.choice([name for name in plain if name not in names], 2, replace=False))
    a, b = (effect(table[name], "linear", rng) for name in names[:2])
    h = (a * b if "pair" in kind else a - 0.8 * b) + effect(table[names[2]], "bowl", rng) * 0.7
    h += 0.7 * effect(table[names[3]], "linear", rng)
    target = rng.random(len(h)) < expit(1.5 * h) if "label" in kind else rng.logistic(h, NOISE)
    return table.assign(target=target), names


def has_twin(table: pd.DataFrame, name: str, rng: Rng) -> bool:
    """Whether one other column tells nearly all that this one does, so that a target can hardly tell them apart."""
    own = pd.Series(effect(table[name], "linear", rng))
    bins = (rankdata(as_numbers(column)) * TWIN_BINS // len(own) for other, column in table.items() if other != name)
    return any(own.groupby(groups).transform("mean").var() >= TWIN_SHARE * own.var() for groups in bins)


def one_selection(options: argparse.Namespace, trial: Trial) -> dict[str, float]:
    table, rng = drawn(options, trial)
    table = table.head(options.rows)
    frame, names = with_target(table, trial.kind, rng)
    found = set(nnfunc.select(frame, "target", **QUIETLY).columns)
    twins = any(has_twin(table, name, rng) for name in names)
    exact = found == set(names)
    counts = {"missed": len(set(names) - found), "extra": len(found - set(names))}
    return {"exact": exact, **counts, "has twins": twins, "exact without": np.nan if twins else exact}


def select(options: argparse.Namespace) -> None:
    kinds = ["number", "label", "number, pair", "label, pair"]
    found = cells(options, kinds, one_selection)
    runs = pd.concat(pd.DataFrame(runs, [(table, kind)] * len(runs), dtype=float) for table, kind, runs in found)
    means = [runs.groupby(lambda place, level=level: place[level]).mean() for level in (0, 1)]
    print(pd.concat([*means, runs.mean().to_frame("all").T]).round(3).to_string())
    print(f"of {len(runs)} runs, {runs['exact without'].count()} have no twins")


def one_conditional(options: argparse.Namespace, trial: Trial) -> list[tuple[float, bool]]:
    table, rng = drawn(options, trial)
    frame, names = with_target(table.head(options.rows), trial.kind, rng)
    others = rng.choice([name for name in table if name not in names], 10, replace=False)
    found = nnfunc.rank(frame, "target", given=names, **(QUIETLY | {"columns": others}))
    return list(zip(found.pvalues, found.confidence_interval().low <= 0, strict=True))


def given(options: argparse.Namespace) -> None:
    print(f"{'True nulls':28}{'size':>8}{'covers':>8}")
    found = []
    for table, kind, runs in cells(options, ["number", "label"], one_conditional):
        p_values, covers = np.concatenate(runs).T
        found.append([np.mean(p_values <= 0.05), covers.mean()])
        print(f"{table:12}{kind:16}{found[-1][0]:8.3f}{found[-1][1]:8.3f}", flush=True)
    print("size {:.3f}, covers {:.3f}".format(*np.mean(found, axis=0)))


def changed(y: pd.DataFrame, pool: pd.DataFrame, kind: str, rng: Rng) -> pd.DataFrame:
    """One column changes by a few standard errors. New values come from the `pool`, so they keep the column's rounding."""
    size = rng.uniform(3, 7) * np.sqrt(2 / len(y))
    fine = [name for name, column in pool.items() if not is_text(column) and column.nunique() > 6]
    coarse = [name for name, column in pool.items() if 2 <= column.nunique() <= 30] or fine
    name = rng.choice(coarse if kind == "category" else fine)
    z, values = effect(pool[name], "linear", rng), np.array(y[name], object)
    if kind in ("shift", "spread", "category"):
        weights = np.exp(size * (effect(pool[name], "bowl", rng) if kind == "spread" else z))
        # Rows are drawn whole, and without replacement, so that only some are swapped for others.
        return pool.iloc[np.argsort(rng.exponential(size=len(pool)) / weights)[: len(y)]].sample(frac=1, random_state=0)
    hit = rng.random(len(y)) < size / 3
    if kind == "relation":
        hit = rng.random(len(y)) < 2 * size
        values[hit] = rng.permutation(values[hit])
    elif kind != "none":
        values[hit] = np.nan if kind == "gaps" else pool[name].median()
    return y.assign(**{name: pd.Series(values, y.index).infer_objects()})


def by_each_column(x: pd.DataFrame, y: pd.DataFrame) -> float:
    p_values, both = [], pd.concat([x, y])
    for column in (both[name] for name in both):
        values = as_numbers(column)
        if is_text(column) or column.nunique() <= MOST_CODES:
            p_values.append(chi2_contingency(pd.crosstab(values, np.arange(len(values)) < len(x))).pvalue)
        else:
            p_values.append(ks_2samp(values[: len(x)], values[len(x) :], method="asymp").pvalue)
    return float(min(p_values) * len(p_values))


def one_drift(options: argparse.Namespace, trial: Trial) -> tuple[bool, bool, float, bool]:
    table, rng = drawn(options, trial)
    rows = min(options.rows // 2, len(table) // 4)
    x, pool = table.iloc[:rows], table.iloc[rows:]
    y = changed(pool.head(rows // SIZE_RATIOS[trial.rep % len(SIZE_RATIOS)]), pool, trial.kind, rng)
    found = nnfunc.drift(x, y, **QUIETLY)
    at_zero = np.mean(found.confidence_interval().low <= 0)
    return found.pvalue <= 0.05, by_each_column(x, y) <= 0.05, float(at_zero), len(found.new_rows) > 0


def drift(options: argparse.Namespace) -> None:
    print(f"{'Alarms':28}{'ours':>8}{'peer':>8}{'at 0':>8}{'new':>8}")
    by_change: dict[str, list[Array]] = {}
    for table, kind, runs in cells(options, options.changes, one_drift):
        by_change.setdefault(kind, []).append(np.mean(runs, axis=0))
        print("{:12}{:16}{:8.2f}{:8.2f}{:8.2f}{:8.2f}".format(table, kind, *by_change[kind][-1]), flush=True)
    for kind, shares in by_change.items():
        print("{:12}{:16}{:8.3f}{:8.3f}{:8.3f}{:8.3f}".format("all", kind, *np.mean(shares, axis=0)))


def main() -> None:
    parts = {part.__name__: part for part in (rank, given, select, drift)}
    parser = common_options(__doc__, reps=10)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--held-out", action="store_true", help="other tables, for a last check only")
    parser.add_argument("--rows", type=positive, default=2000)
    parser.add_argument("--changes", nargs="+", default=CHANGES, choices=CHANGES)
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()

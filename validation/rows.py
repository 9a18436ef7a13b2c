"""Error and coverage on rows that are weighted or dependent, and the size of tests on them.

`coverage` scores each kind of sample. `thinning` holds a chain's estimates against those from every s-th row taken as
independent, for the s that turns out best. `transfer` holds transfer entropy against Kraskov's estimator at histories 1
to 5. `size` counts the true nulls that a 5% test rejects.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from common import QUIETLY, Array, common_options, estimate, geometric_mean, in_parallel, positive, rmse
from dependent import KINDS, Ask, Problem, nulls, transfers
from planted import kraskov

GROUPS = {**KINDS, "nulls": nulls, "transfers": transfers}
STRIDES = (1, 3, 10, 30, 100)
HISTORIES = range(1, 6)
LEAST_THINNED_ROWS = 30


class Trial(NamedTuple):
    """One data set. Workers look the problem up, since its functions cannot be sent to them."""

    group: str
    problem: int
    rows: int
    rep: int


@cache
def problems(group: str) -> list[Problem]:
    return list(GROUPS[group]())


def drawn(options: argparse.Namespace, trial: Trial) -> tuple[Ask, list[Array], dict[str, Any]]:
    """The function, its samples, and any option for their rows."""
    problem = problems(trial.group)[trial.problem]
    rng = np.random.default_rng([options.seed, crc32(f"{trial.group} {problem.name}".encode()), trial.rows, trial.rep])
    first, *others = problem.draw(rng, trial.rows)
    if not problem.last_column:
        return problem.ask, [first, *others], {}
    by_row = (first[:, -1], None) if others else first[:, -1]
    return problem.ask, [first[:, :-1], *others], {problem.last_column: by_row}


def cells[Outcome](
    options: argparse.Namespace, group: str, work: Callable[[argparse.Namespace, Trial], Outcome]
) -> Iterator[tuple[str, float, Array]]:
    """For each problem and size: its label, its truth, and the outcome of each data set."""
    chosen = [index for index, problem in enumerate(problems(group)) if options.only in problem.name]
    places = [(index, rows) for index in chosen for rows in options.rows]
    trials = (Trial(group, *place, rep) for place in places for rep in range(options.reps))
    outcomes = in_parallel(partial(work, options), trials, options.jobs)
    for index, rows in places:
        name, _, _, truth, _ = problems(group)[index]
        found = np.array(list(islice(outcomes, options.reps)), float)
        yield f"  {name:44}{rows:7}", truth(rows) if callable(truth) else truth, found


def with_interval(options: argparse.Namespace, trial: Trial) -> tuple[float, ...]:
    ask, samples, by_row = drawn(options, trial)
    return estimate(ask, *samples, **by_row)


def coverage(options: argparse.Namespace) -> None:
    by_kind = {}
    for kind in options.kinds:
        print(f"{kind:46}{'rows':>7}{'truth':>8}{'bias':>8}{'RMSE':>8}{'covers':>8}{'width':>8}")
        covered, widths = [], []
        for label, truth, found in cells(options, kind, with_interval):
            values, low, high = found.T
            error = rmse(values, truth)
            covered.append(np.mean((low <= truth) & (truth <= high)))
            widths.append(np.median(high - low) / (3.92 * error) if error else np.nan)
            figures = f"{truth:8.3f}{values.mean() - truth:8.3f}{error:8.3f}{covered[-1]:8.2f}{widths[-1]:8.2f}"
            print(label + figures, flush=True)
        if covered:
            by_kind[kind] = (np.mean(covered), np.nanmedian(widths), len(covered))
    print("\nThe width is the median length over that of an exact normal interval for the RMSE.")
    for kind, (covers, width, _) in by_kind.items():
        print(f"{kind:12} covers {covers:.3f}, width {width:.2f}")
    shares, _, counts = np.array(list(by_kind.values())).T
    print(f"{'overall':12} covers {np.average(shares, weights=counts):.3f}")


def with_thinning(options: argparse.Namespace, trial: Trial) -> list[float]:
    ask, (chain, *others), by_row = drawn(options, trial)
    values = [estimate(ask, chain, *others, **by_row).value]
    if by_row:
        counts = by_row["weights"][0] if others else by_row["weights"]
        chain = np.repeat(chain, counts.astype(int), axis=0)
    for stride in STRIDES:
        try:
            is_enough = len(chain) // stride >= LEAST_THINNED_ROWS
            values.append(estimate(ask, chain[::stride], *others, independent=True).value if is_enough else np.inf)
        except ValueError:
            # A sticky chain's repeats are atoms among independent rows, and are refused.
            values.append(np.inf)
    return values


def thinning(options: argparse.Namespace) -> None:
    print(f"{'Metropolis chains':46}{'rows':>7}{'RMSE':>8}{'thinned':>8}{'stride':>8}")
    ratios = []
    for label, truth, found in cells(options, "metropolis", with_thinning):
        ours, *thinned = (rmse(values, truth) for values in found.T)
        print(f"{label}{ours:8.3f}{min(thinned):8.3f}{STRIDES[np.argmin(thinned)]:8}", flush=True)
        # Where the truth is 0, either may be exactly right.
        if truth:
            ratios.append(ours / min(thinned))
    print(f"RMSE over that of the best thinning, where the truth is not 0: {geometric_mean(ratios):.2f}")


def with_kraskov(options: argparse.Namespace, trial: Trial) -> list[list[float]]:
    ask, [series], _ = drawn(options, trial)

    def at(history: int) -> list[float]:
        source, target = (np.lib.stride_tricks.sliding_window_view(column, history + 1) for column in series.T)
        ours = estimate(ask, series, history=history).value
        return [ours, kraskov([source[:, -2:-1], target[:, -1:], target[:, :-1]])]

    return [at(history) for history in HISTORIES]


def transfer(options: argparse.Namespace) -> None:
    print(f"{'RMSE over Kraskov, by history':46}{'rows':>7}" + "".join(f"{history:8}" for history in HISTORIES))
    ratios = []
    for label, truth, found in cells(options, "transfers", with_kraskov):
        ratios.append([rmse(ours, truth) / rmse(peer, truth) for ours, peer in found.transpose(1, 2, 0)])
        print(label + "".join(f"{ratio:8.2f}" for ratio in ratios[-1]), flush=True)
    print(f"geometric mean: {geometric_mean(ratios):.2f}")


def p_value(options: argparse.Namespace, trial: Trial) -> float:
    ask, samples, by_row = drawn(options, trial)
    return float(ask(*samples, **by_row, **QUIETLY).pvalue)


def size(options: argparse.Namespace) -> None:
    print(f"{'True nulls':46}{'rows':>7}{'size':>8}")
    sizes = []
    for label, _, p_values in cells(options, "nulls", p_value):
        sizes.append(np.mean(p_values <= 0.05))
        print(f"{label}{sizes[-1]:8.3f}", flush=True)
    print(f"mean size {np.mean(sizes):.3f}, largest {max(sizes):.3f}")


def main() -> None:
    parts = {part.__name__: part for part in (coverage, thinning, transfer, size)}
    parser = common_options(__doc__, reps=20)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--rows", type=positive, nargs="+", default=[500, 5000])
    parser.add_argument("--kinds", nargs="+", default=list(KINDS), choices=KINDS)
    parser.add_argument("--only", default="", metavar="TEXT", help="only the problems whose names have this")
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()

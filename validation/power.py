"""Size and power of test-equal and test-independent, at the 5% level.

The peers are the energy test and the distance-correlation test, with as many permutations and on the same data sets.
The test given a condition has no peer.
"""

import argparse
from functools import partial
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import binom

import nnfunc
from common import QUIETLY, Array, Rng, common_options, in_parallel, positive
from hypotheses import GROUPS, Case

LEVEL = 0.05
PEERS = {"equal": "energy", "independent": "dCor", "given": ""}


def p_value(statistics: Array) -> float:
    """The share of statistics that reach the first, which is the observed one. Ties count despite rounding."""
    return float(np.mean(statistics >= statistics[0] - 1e-9 * np.abs(statistics).max()))


def orders(rows: int, permutations: int, rng: Rng) -> list[Array]:
    return [np.arange(rows), *(rng.permutation(rows) for _ in range(permutations))]


def energy_test(x: Array, y: Array, permutations: int, rng: Rng) -> float:
    """With weights w of 1/m on X and −1/n on Y, the energy distance is −wᵀDw."""
    pooled = np.vstack([x, y])
    signed = np.repeat([1 / len(x), -1 / len(y)], [len(x), len(y)])
    weights = signed[np.array(orders(len(pooled), permutations, rng))]
    return p_value(-(weights @ cdist(pooled, pooled) * weights).sum(1))


def distance_correlation_test(x: Array, y: Array, permutations: int, rng: Rng) -> float:
    """Permutations keep the distance variances, so the covariance will do. It needs only one side centred."""
    a, b = cdist(x, x), cdist(y, y)
    a = a - a.mean(0) - a.mean(1, keepdims=True) + a.mean()
    return p_value(np.array([np.vdot(a, b[order].take(order, 1)) for order in orders(len(x), permutations, rng)]))


class Trial(NamedTuple):
    group: str
    case: Case
    rep: int


def rejections(options: argparse.Namespace, trial: Trial) -> tuple[bool, bool]:
    """Whether nnfunc rejects on one data set, and whether the peer does."""
    rng = np.random.default_rng([options.seed, crc32(f"{trial.group} {trial.case.name}".encode()), trial.rep])
    parts, test = trial.case.draw(rng), GROUPS[trial.group].test
    settings = QUIETLY | {"rng": int(rng.integers(2**31))}
    if test == "equal":
        result = nnfunc.test_equal(parts[0], parts[1], permutations=options.permutations, **settings)
        peer = energy_test(parts[0], parts[1], options.permutations, rng)
    else:
        given = parts[2] if parts[2:] else None
        result = nnfunc.test_independent(parts[0], parts[1], given=given, permutations=options.permutations, **settings)
        peer = 1.0 if test == "given" else distance_correlation_test(parts[0], parts[1], options.permutations, rng)
    return result.pvalue <= LEVEL, peer <= LEVEL


def ratio(ours: float, peer: float) -> str:
    return f"{ours / peer:.2f}" if peer else "-"


def measure(options: argparse.Namespace, name: str) -> str:
    """Prints a group's table as its cases finish, and returns its summary."""
    test, null_holds, cases = GROUPS[name]
    peer_name = PEERS[test]
    compared = bool(peer_name) and not null_holds
    # A test of the right size passes this in at most 1 case in 100.
    limit = binom.ppf(0.99, options.reps, LEVEL) / options.reps
    trials = (Trial(name, case, rep) for case in cases for rep in range(options.reps))
    outcomes = in_parallel(partial(rejections, options), trials, options.jobs)
    print(f"{name:36}{'nnfunc':>8}{peer_name:>8}{'ratio' if compared else '':>8}".rstrip())
    rates = []
    for case in cases:
        ours, peer = np.mean(list(islice(outcomes, options.reps)), 0)
        rates.append((ours, peer))
        line = f"  {case.name:34}{ours:8.3f}"
        line += f"{peer:8.3f}" if peer_name else ""
        line += f"{ratio(ours, peer):>8}" if compared else ""
        print(line + ("  too high" if null_holds and ours > limit else ""), flush=True)
    print()
    ours, peer = np.array(rates).T
    if null_holds:
        above = f"{np.sum(ours > limit)} of {len(cases)} cases above {limit:.3f}"
        return f"{name}: mean size {ours.mean():.3f}, largest {ours.max():.3f}, {above}"
    against = f", {peer_name} {peer.mean():.3f}, ratio {ratio(ours.mean(), peer.mean())}" if compared else ""
    return f"{name}: mean power {ours.mean():.3f}{against}"


def main() -> None:
    parser = common_options(__doc__, reps=400)
    parser.add_argument("--groups", nargs="+", default=list(GROUPS), choices=GROUPS)
    parser.add_argument("--permutations", type=positive, default=199)
    options = parser.parse_args()
    if 1 / (options.permutations + 1) > LEVEL:
        parser.error("with so few permutations, no test can reject")

    print("\n".join([measure(options, name) for name in options.groups]))


if __name__ == "__main__":
    main()

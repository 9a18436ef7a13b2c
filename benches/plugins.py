"""Times the Python package beside scikit-learn's score functions, and in PCMCI beside tigramite's CMIknn.

All run on one thread, and the times are the processor's. It needs nnfunc, scikit-learn, tigramite and numba.
"""

import argparse
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
from sklearn import feature_selection
from threadpoolctl import threadpool_limits
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.pcmci import PCMCI

import nnfunc.sklearn
from nnfunc.tigramite import InformationTest

FEATURES = 20
PERMUTATIONS = 199
LEVEL = 0.01

# Cause, effect and lag.
LINKS = {(0, 0, 1), (1, 1, 1), (2, 2, 1), (0, 1, 1), (1, 2, 2)}


def timed[Outcome](work: Callable[[], Outcome]) -> tuple[float, Outcome]:
    start = process_time()
    outcome = work()
    return process_time() - start, outcome


def scores(rng: np.random.Generator) -> None:
    print(f"{f'{FEATURES} normal features':28}{'rows':>8}{'ours, s':>9}{'peer, s':>9}{'ratio':>7}")
    for rows in (500, 5000, 100_000):
        features = rng.normal(size=(rows, FEATURES))
        number = features[:, 0] + np.abs(features[:, 1]) + rng.normal(size=rows)
        for name, target in (("mutual_info_classif", number > 1), ("mutual_info_regression", number)):
            works = (partial(getattr(module, name), features, target) for module in (nnfunc.sklearn, feature_selection))
            ours, peer = (min(timed(work)[0] for _ in range(3 if rows < 10_000 else 1)) for work in works)
            print(f"{name:28}{rows:8}{ours:9.3f}{peer:9.3f}{peer / ours:7.1f}", flush=True)


def graph(rng: np.random.Generator, rows: int) -> None:
    values = rng.normal(size=(rows, 3))
    for step in range(2, rows):
        values[step] += 0.5 * values[step - 1]
        values[step, 1] += 0.6 * values[step - 1, 0] ** 2
        values[step, 2] += 0.5 * values[step - 2, 1]
    # Its own choice of the length of a block fails on NumPy 2.5.
    peer = CMIknn(significance="shuffle_test", sig_samples=PERMUTATIONS, sig_blocklength=10, workers=1)
    # Its first call compiles it.
    peer.run_test_raw(*values[:50].T[:, :, np.newaxis])
    print(f"{f'PCMCI on {rows} steps':28}{'seconds':>8}{'found':>9}{'false':>9}")
    for name, test in (("InformationTest", InformationTest(PERMUTATIONS, n_jobs=1)), ("CMIknn", peer)):
        pcmci = PCMCI(DataFrame(values), test)
        seconds, result = timed(partial(pcmci.run_pcmci, tau_min=1, tau_max=2, pc_alpha=LEVEL))
        found = set(map(tuple, np.argwhere(result["p_matrix"] <= LEVEL).tolist()))
        print(f"{name:28}{seconds:8.1f}{len(found & LINKS):4} of {len(LINKS)}{len(found - LINKS):9}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scores", "graph"])
    parser.add_argument("--rows", type=int, default=500, help="the steps of the graph's series")
    options = parser.parse_args()
    threadpool_limits(1)
    rng = np.random.default_rng(0)
    if options.part == "scores":
        scores(rng)
    else:
        graph(rng, options.rows)


if __name__ == "__main__":
    main()

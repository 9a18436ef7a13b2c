"""Times the Python package beside its peers, on one thread, in seconds of the processor.

scores  a score for each column, against scikit-learn and ennemi
test    one test of conditional independence, against tigramite's CMIknn
graph   PCMCI with each of those two tests
wide    KL of many columns, against a cross-fitted LightGBM classifier
small   KL of 1000 rows, for data of each shape
"""

import argparse
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import ennemi
import numpy as np
from lightgbm import LGBMClassifier
from sklearn import feature_selection
from sklearn.model_selection import KFold, cross_val_predict
from threadpoolctl import threadpool_limits
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.pcmci import PCMCI

import nnfunc
import nnfunc.sklearn
import samples
from nnfunc.tigramite import InformationTest
from samples import Array, Rng
from timing import QUIETLY, Work, seconds

PERMUTATIONS = 199
LEVEL = 0.01

# Cause, effect and lag.
LINKS = {(0, 0, 1), (1, 1, 1), (2, 2, 1), (0, 1, 1), (1, 2, 2)}


class Race(NamedTuple):
    name: str
    ours: Work
    peer: Work


def report(peer: str, races: Iterable[Race]) -> None:
    print(f"| case | nnfunc, s | {peer}, s | ratio |\n|{' --- |' * 4}")
    ratios = []
    for race in races:
        ours, theirs = seconds(race.ours), seconds(race.peer)
        ratios.append(theirs / ours)
        print(f"| {race.name} | {ours:.3f} | {theirs:.3f} | {ratios[-1]:.1f} |", flush=True)
    print(f"geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}\n")


def with_targets(rng: Rng) -> Iterator[tuple[str, Array, Array]]:
    for rows in (500, 5000, 100_000):
        features = rng.normal(size=(rows, 20))
        yield f"normal, {rows} × 20", features, features[:, 0] + np.abs(features[:, 1]) + rng.normal(size=rows)
        for name, table in (("flights", samples.flights(rng, rows)), ("patches", samples.patches(rng, rows, 21))):
            yield f"{name}, {rows} × {table.shape[1] - 1}", table[:, :-1], table[:, -1]


def scores(rng: Rng) -> None:
    cases = list(with_targets(rng))
    races = [
        Race(
            f"{function}, {name}",
            partial(getattr(nnfunc.sklearn, function), features, target),
            partial(getattr(feature_selection, function), features, target),
        )
        for name, features, number in cases
        for function, target in (
            ("mutual_info_classif", number > np.median(number)),
            ("mutual_info_regression", number),
        )
    ]
    report("scikit-learn", races)
    races = [
        Race(
            name,
            partial(nnfunc.rank, features, number, **QUIETLY),
            partial(ennemi.estimate_mi, number, features, max_threads=1),
        )
        for name, features, number in cases
    ]
    report("ennemi", races)


def cmi_knn() -> CMIknn:
    # Its own choice of the length of a block fails on NumPy 2.5.
    peer = CMIknn(significance="shuffle_test", sig_samples=PERMUTATIONS, sig_blocklength=10, workers=1)
    # Its first call compiles it.
    peer.run_test_raw(*np.random.default_rng(0).normal(size=(3, 50, 1)))
    return peer


def test(rng: Rng) -> None:
    def race(shape: str, conditions: int) -> Race:
        given = samples.of_shape(shape, rng, 1000, conditions)
        cause = np.tanh(((given - given.mean(0)) / given.std(0)).sum(1, keepdims=True))
        x, y = cause + rng.normal(0, 0.5, (1000, 1)), cause**2 + rng.normal(0, 0.5, (1000, 1))
        ours = partial(nnfunc.test_independent, x, y, given=given, permutations=PERMUTATIONS, **QUIETLY)
        return Race(f"given {conditions}, {shape}", ours, partial(peer.run_test_raw, x, y, given))

    peer = cmi_knn()
    report("CMIknn", (race(shape, conditions) for shape in ("normal", "flights") for conditions in (1, 2, 4)))


def graph(rng: Rng) -> None:
    values = rng.normal(size=(500, 3))
    for step in range(2, len(values)):
        values[step] += 0.5 * values[step - 1]
        values[step, 1] += 0.6 * values[step - 1, 0] ** 2
        values[step, 2] += 0.5 * values[step - 2, 1]

    def search(independence_test: object) -> None:
        result = PCMCI(DataFrame(values), independence_test).run_pcmci(tau_min=1, tau_max=2, pc_alpha=LEVEL)
        found = set(map(tuple, np.argwhere(result["p_matrix"] <= LEVEL).tolist()))
        print(
            f"{type(independence_test).__name__}: {len(found & LINKS)} of {len(LINKS)} links, {len(found - LINKS)} false"
        )

    ours, peer = InformationTest(PERMUTATIONS, n_jobs=1), cmi_knn()
    report("CMIknn", [Race(f"PCMCI on {len(values)} steps", partial(search, ours), partial(search, peer))])


def kl_by_classifier(x: Array, y: Array) -> float:
    """With LightGBM's defaults, and with two folds, which is the least work that cross-fitting can take."""
    labels = np.arange(len(x) + len(y)) < len(x)
    model, folds = LGBMClassifier(n_jobs=1, verbose=-1), KFold(2, shuffle=True, random_state=0)
    chances = cross_val_predict(model, np.r_[x, y], labels, cv=folds, method="predict_proba")[labels]
    return float(np.log(chances[:, 1] / chances[:, 0] * len(y) / len(x)).mean())


def wide(rng: Rng) -> None:
    def race(shape: str, columns: int) -> Race:
        x, y = samples.split(rng, samples.of_shape(shape, rng, 100_000, columns))
        return Race(f"{shape}, {columns} columns", partial(nnfunc.kl, x, y, **QUIETLY), partial(kl_by_classifier, x, y))

    report("LightGBM", (race(shape, width) for shape in ("normal", "patches") for width in (16, 64, 128, 256, 768)))


def small(rng: Rng) -> None:
    widths = (1, 2, 3, 5, 8)
    print(f"| milliseconds | {' | '.join(f'd = {width}' for width in widths)} |\n|{' --- |' * (1 + len(widths))}")
    for shape in samples.SHAPES:
        pairs = (samples.split(rng, samples.of_shape(shape, rng, 2000, width)) for width in widths)
        times = (seconds(partial(nnfunc.kl, x, y, **QUIETLY)) for x, y in pairs)
        print(f"| {shape} | {' | '.join(f'{1000 * time:.0f}' for time in times)} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (scores, test, graph, wide, small)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    for part in options.parts:
        parts[part](np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()

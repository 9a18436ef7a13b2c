"""Times every feature through Python and through the command, on one thread, with the command's peak memory.

The times are the processor's. Those of the command include starting it and reading `.npy` files.
"""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import lfilter

import nnfunc
import samples
from samples import Array, Rng
from timing import QUIETLY, seconds

PHI = "(u / v).ln().powi(2)"

# A child's peak memory starts from its parent's, so the command is started by a process that holds no data.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Feature(NamedTuple):
    name: str
    arguments: str  # of the command
    call: Callable[..., object]  # takes the options


def tables(shape: str, rows: int, rng: Rng) -> dict[str, Array]:
    """Two samples of three columns, with about half of the rows each, and tables of all the rows that are made from them."""
    columns = samples.of_shape(shape, rng, rows, 3)
    x, y = samples.split(rng, columns)
    scores = (columns - columns.mean(0)) / columns.std(0)
    target = np.tanh(scores[:, 0] + scores[:, 1]) + rng.normal(0, 0.5, rows)
    series = lfilter([1], [1, -0.8], scores, axis=0)
    series[1:, 1] += 0.5 * series[:-1, 0]
    return {
        "x": x,
        "y": y,
        "joint": np.c_[columns, target, target > 0],
        "smooth": np.c_[columns + rng.random(columns.shape) / 100, rng.exponential(size=rows)],
        "series": series,
    }


def features(x: Array, y: Array, joint: Array, smooth: Array, series: Array) -> list[Feature]:
    def feature(name: str, arguments: str, function: Callable[..., object], *data: Array, **options: Any) -> Feature:
        return Feature(name, arguments, partial(function, *data, **options))

    columns, number, label = joint[:, :3], joint[:, 3], joint[:, 4]
    points, weights = smooth[:, :3], smooth[:, 3]
    information = nnfunc.mutual_information
    return [
        feature("entropy", "entropy smooth.npy --columns 1-3", nnfunc.entropy, points),
        feature("entropy, weighted rows", "entropy smooth.npy --weights 4", nnfunc.entropy, points, weights=weights),
        feature("entropy of a chain", "entropy series.npy", nnfunc.entropy, series),
        feature("cross-entropy", "cross-entropy x.npy y.npy", nnfunc.cross_entropy, x, y),
        feature("KL", "kl x.npy y.npy", nnfunc.kl, x, y),
        feature(
            "a φ of your own", f"custom x.npy y.npy --phi {PHI.replace(' ', '')}", nnfunc.Functional(PHI).estimate, x, y
        ),
        feature("six divergences", "compare x.npy y.npy", nnfunc.compare, x, y),
        feature("information about a label", "mi joint.npy --x 1-3 --y 5", information, columns, label),
        feature("information about a number", "mi joint.npy --x 1-3 --y 4", information, columns, number),
        feature(
            "conditional information",
            "mi joint.npy --x 1 --y 4 --given 2-3",
            information,
            columns[:, 0],
            number,
            given=columns[:, 1:],
        ),
        feature("total correlation", "total-correlation joint.npy --columns 1-3", nnfunc.total_correlation, columns),
        feature("transfer entropy", "te series.npy --source 1 --target 2", nnfunc.transfer_entropy, *series.T[:2]),
        feature(
            "test of equality", "test-equal x.npy y.npy --permutations 199", nnfunc.test_equal, x, y, permutations=199
        ),
        feature(
            "test of independence",
            "test-independent joint.npy --x 1-3 --y 4 --permutations 199",
            nnfunc.test_independent,
            columns,
            number,
            permutations=199,
        ),
        feature("rank", "rank joint.npy --target 4 --exclude 5", nnfunc.rank, columns, number),
        feature("select", "select joint.npy --target 4 --exclude 5", nnfunc.select, columns, number),
        feature("matrix", "matrix joint.npy", nnfunc.matrix, joint),
        feature("drift", "drift x.npy y.npy", nnfunc.drift, x, y),
    ]


def run(command: Path, arguments: str, folder: str) -> tuple[float, float]:
    """The seconds, and the peak resident memory in megabytes on Linux."""
    words = [sys.executable, "-S", "-c", LAUNCHER, str(command.resolve()), "--threads", "1", *arguments.split()]
    time, kilobytes = subprocess.run(words, cwd=folder, capture_output=True, check=True).stdout.split()
    return float(time), float(kilobytes) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, help="the program to time, such as target/release/nnfunc")
    parser.add_argument("--shape", choices=samples.SHAPES, default="flights")
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 200_000])
    parser.add_argument("--no-python", action="store_true", help="time the command alone")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for rows in options.rows:
        data = tables(options.shape, rows, np.random.default_rng(0))
        print(f"| {options.shape}, {rows} rows | Python, s | command, s | peak, MB |\n|{' --- |' * 4}")
        with TemporaryDirectory() as folder:
            for name, table in data.items():
                np.save(Path(folder, name), table)
            for name, arguments, call in features(**data):
                of_command = (
                    "{:.3f} | {:.0f}".format(*run(options.command, arguments, folder)) if options.command else "|"
                )
                of_python = "" if options.no_python else f"{seconds(partial(call, **QUIETLY)):.3f}"
                print(f"| {name} | {of_python} | {of_command} |", flush=True)
        print()


if __name__ == "__main__":
    main()

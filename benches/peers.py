"""Usage: X Y DIMENSION K..., where X and Y hold raw little-endian doubles.

Prints the seconds that the debiased KL estimate takes on each neighbour search that is installed, on one thread.
"""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

os.environ["OMP_NUM_THREADS"] = "1"

Points = NDArray[np.float32]
Query = Callable[[Points, int], Points]

BUDGET = 0.15  # seconds of queries, whose time is then scaled up to all of them
RUN = 512


def scipy_tree(points: Points) -> Query:
    tree = import_module("scipy.spatial").cKDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)
    return lambda queries, k: tree.query(queries, [k])[0]


def pykdtree_tree(points: Points) -> Query:
    tree = import_module("pykdtree.kdtree").KDTree(points, leafsize=32)
    return lambda queries, k: tree.query(queries, k, sqr_dists=True)[0][:, -1]


def faiss_index(points: Points) -> Query:
    index = import_module("faiss").IndexFlatL2(points.shape[1])
    index.add(points)
    return lambda queries, k: index.search(queries, k)[0][:, -1]


def query_seconds(of_x: Query, of_y: Query, queries: Points, k: int) -> float:
    start, done = perf_counter(), 0
    for first in np.random.default_rng(0).permutation(range(0, len(queries), RUN)):
        run = queries[first : first + RUN]
        with np.errstate(all="ignore"):
            np.log(of_y(run, k) / of_x(run, k + 1)).sum()
        done += len(run)
        if perf_counter() - start > BUDGET:
            break
    return (perf_counter() - start) * len(queries) / done


def main() -> None:
    dimension = int(sys.argv[3])
    x, y = (np.fromfile(path, "<f8").reshape(-1, dimension).astype(np.float32) for path in sys.argv[1:3])
    # Queries in tree order are much faster, and the peers get that order for nothing.
    queries = x[import_module("scipy.spatial").cKDTree(x, balanced_tree=False).indices]
    for name, build in ("scipy", scipy_tree), ("pykdtree", pykdtree_tree), ("faiss", faiss_index):
        if find_spec(name) and (name != "faiss" or dimension >= 5 or len(x) <= 10_000):
            build(x[:100])
            start = perf_counter()
            of_x, of_y = build(x), build(y)
            built = perf_counter() - start
            for k in sys.argv[4:]:
                print(name, k, built + query_seconds(of_x, of_y, queries, int(k)))


if __name__ == "__main__":
    main()

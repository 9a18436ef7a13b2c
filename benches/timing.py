"""How the Python benchmarks take a time."""

from collections.abc import Callable
from time import process_time

import nnfunc

QUIETLY: nnfunc.Options = {"n_jobs": 1, "progress": False}

type Work = Callable[[], object]


def seconds(work: Work) -> float:
    """The shortest of as many runs as start within a third of a second."""
    times: list[float] = []
    while sum(times) < 1 / 3:
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)

"""What the scorecards share: their common options, calls of the package, and work in parallel."""

import argparse
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

import nnfunc

Array = NDArray[Any]
Rng = np.random.Generator

QUIETLY: nnfunc.Options = {"n_jobs": 1, "progress": False}


class Estimate(NamedTuple):
    """A value and the ends of its 95% interval. An open end is infinite."""

    value: float
    low: float
    high: float


def estimate(function: Callable[..., nnfunc.Estimate], *samples: Array, **options: Any) -> Estimate:
    """What one of the package's functions gives on one thread."""
    found = function(*samples, **options, **QUIETLY)
    return Estimate(found.value, *found.confidence_interval())


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def common_options(description: str | None, reps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", type=positive, default=1, metavar="N", help="processes; no figure depends on it")
    parser.add_argument("--reps", type=positive, default=reps, help="data sets for each problem (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def set_up_process() -> None:
    threadpool_limits(1)
    # The scorecards count open intervals themselves.
    warnings.simplefilter("ignore", nnfunc.IntervalWarning)


def in_parallel[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int) -> Iterator[Outcome]:
    """The outcomes in the items' order. Only a few items are taken ahead of the work, so they may be large."""
    set_up_process()
    if jobs == 1:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(jobs, get_context("spawn"), set_up_process) as pool:
        pending: deque[Future[Outcome]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def rmse(values: ArrayLike, truth: float) -> float:
    return float(np.sqrt(np.mean((np.asarray(values) - truth) ** 2)))


def geometric_mean(values: ArrayLike) -> float:
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(np.asarray(values)).mean()))

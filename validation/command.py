"""What the scorecards share: their common options, calls of the command, and work in parallel."""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
Rng = np.random.Generator


class Estimate(NamedTuple):
    """A value and the ends of its 95% interval. An open end is infinite."""

    value: float
    low: float
    high: float


class Command(NamedTuple):
    """The nnfunc command, run on one thread."""

    path: str

    def run(self, arguments: Sequence[str], samples: Sequence[Array]) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            files = [str(Path(folder, f"{index}.npy")) for index in range(len(samples))]
            for file, sample in zip(files, samples):
                np.save(file, np.ascontiguousarray(sample, float))
            report: dict[str, Any] = self.on_files(arguments, files)
        return report

    def on_files(self, arguments: Sequence[str], files: Sequence[str]) -> Any:
        line = [self.path, *arguments, *files, "--json", "--threads", "1"]
        done = subprocess.run(line, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RuntimeError(f"`{' '.join(arguments)}` ended with {done.returncode}: {done.stderr}")
        return json.loads(done.stdout)

    def estimate(self, arguments: Sequence[str], samples: Sequence[Array]) -> Estimate:
        report = self.run(arguments, samples)
        value, (low, high) = report["value"], report["interval"]
        return Estimate(
            np.inf if value is None else value, -np.inf if low is None else low, np.inf if high is None else high
        )

    def has_option(self, subcommand: str, option: str) -> bool:
        done = subprocess.run([self.path, subcommand, "--help"], capture_output=True, encoding="utf-8", check=True)
        return option in done.stdout.split()


def column_options(parts: Sequence[Array]) -> list[str]:
    """The options that name X, Y and any condition among the columns of the parts, side by side."""
    ends = np.cumsum([0] + [part.shape[1] for part in parts])
    return [f"{flag}={low + 1}-{high}" for flag, low, high in zip(("--x", "--y", "--given"), ends, ends[1:])]


def executable(path: str) -> Command:
    if not shutil.which(path):
        raise argparse.ArgumentTypeError(f"{path} is not a program")
    return Command(path)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def common_options(description: str | None, reps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cli", type=executable, required=True, metavar="PATH", help="the nnfunc command")
    parser.add_argument("--jobs", type=positive, default=1, metavar="N", help="processes; no figure depends on it")
    parser.add_argument("--reps", type=positive, default=reps, help="data sets for each problem (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def use_one_thread() -> None:
    threadpool_limits(1)


def in_parallel[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int) -> Iterator[Outcome]:
    """The outcomes in the items' order. Only a few items are taken ahead of the work, so they may be large."""
    use_one_thread()
    if jobs == 1:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(jobs, get_context("spawn"), use_one_thread) as pool:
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

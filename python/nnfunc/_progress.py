"""The bar that long work shows."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Work that ends within so many seconds shows no bar, and a bar is drawn anew no more often than the second.
_PATIENCE = 1.0
_PAUSE = 0.2

_WIDTH = 30


class _Bar:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._next = self._start + _PATIENCE
        self._line = ""

    def show(self, share: float) -> None:
        now = time.monotonic()
        if now >= self._next:
            self._next = now + _PAUSE
            self._line = f"nnfunc [{'#' * int(share * _WIDTH):{_WIDTH}}] {share:4.0%} {now - self._start:.0f} s"
            print("\r" + self._line, end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._line:
            print("\r" + " " * len(self._line) + "\r", end="", file=sys.stderr, flush=True)


@contextmanager
def watching(progress: bool | Callable[[float], object] | None) -> Iterator[Callable[[float], object] | None]:
    """What to call with the share of the work that is done, for the option `progress`."""
    if callable(progress):
        yield progress
        progress(1.0)
    elif progress or (progress is None and _has_a_viewer()):
        bar = _Bar()
        try:
            yield bar.show
        finally:
            bar.clear()
    else:
        yield None


def _has_a_viewer() -> bool:
    is_in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_in_notebook or bool(getattr(sys.stderr, "isatty", bool)())

"""One call to the library, with its progress and its warnings."""

import os
import warnings
from collections.abc import Callable
from typing import NamedTuple

from . import _core
from ._input import Prepared
from ._options import Given, seed
from ._progress import watching
from ._warnings import BY_CAUTION

_PACKAGE = os.path.dirname(__file__) + os.sep


class Settings(NamedTuple):
    """The library reads these by their names."""

    seed: int
    threads: int
    on_progress: Callable[[float], object] | None
    keeps_rows: bool
    is_quiet_on_missing: bool


def run(given: Given, prepared: Prepared, work: Callable[[_core.Job], _core.Report]) -> _core.Report:
    """Takes the last of the options."""
    keeps_rows = bool(given.take("contributions"))
    rng = given.take("rng")
    with watching(given.take("progress")) as on_progress:
        given.require_none_left()
        settings = Settings(seed(rng), given.threads, on_progress, keeps_rows, given.nan_policy == "omit")
        report = work(_core.Job(prepared.input, settings))
    for _, short, caution in report.notes():
        if caution:
            warnings.warn(short, BY_CAUTION[caution], skip_file_prefixes=(_PACKAGE,))
    return report

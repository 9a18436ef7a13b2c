"""The keyword options that the functions share."""

import operator
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Protocol, SupportsIndex, TypedDict

import numpy as np
from numpy.typing import ArrayLike


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type Data = ArrayLike | _ArrowStream | Mapping[Any, Any] | Iterable[Any]
"""Points, one in each row: a list, a NumPy array, a dictionary of columns, or a pandas, polars or Arrow table."""

type Names = Hashable | Iterable[Hashable]
"""One column or several, each by its name or by its position from 0."""

type PerRow = Data | Hashable | tuple[Data | None, Data | None]
"""A value for each row, or the column that holds them."""

type Rng = int | np.random.Generator | np.random.RandomState | np.random.SeedSequence | np.random.BitGenerator | None


class Options(TypedDict, total=False):
    """The options of every function that takes data.

    Attributes
    ----------
    weights, log_weights : array or column
        Each row's count or importance weight, on any scale, or its natural logarithm. For two samples, give a pair,
        in which one may be None; one array alone is for `x`.
    clusters, trials : array or column
        Each row's subject, chain or trial. Rows with different labels are independent. For two samples, give a pair.
    independent : bool
        The rows are independent, whatever their order suggests.
    columns, exclude : columns
        Use only these columns of a table, or leave these out. A column is a name, or a position from 0.
    categorical, continuous : columns or True
        These columns hold labels even if they are numbers, or measurements however few values they take. The sides
        of an information also go by the names of their arguments, as in ``categorical="y"``.
    periodic : dict
        The period of each column of angles or times of day, as in ``{"wind": 360}``.
    nan_policy : {"omit", "raise"}
        By default, rows with a missing value are left out with a `DataWarning`, and are gaps in a time series. "omit"
        does the same without the warning. In the jobs on whole tables, being missing is a value of its own.
    contributions : bool
        Keep each row's values, for `Estimate.contributions` and `Estimate.log_ratios`.
    rng : int or numpy.random.Generator
        Seeds every random choice. The default is 0, so a call always gives the same result.
    n_jobs : int
        The number of threads, which no result depends on. The default and -1 use every core, and -2 all but one.
    progress : bool or callable
        By default, long work shows a bar in a terminal or a notebook. A function is given the share that is done.
    """

    weights: PerRow | None
    log_weights: PerRow | None
    clusters: PerRow | None
    trials: PerRow | None
    independent: bool
    columns: Names | None
    exclude: Names | None
    categorical: Names | None
    continuous: Names | None
    periodic: Mapping[Any, float] | None
    nan_policy: Literal["omit", "raise"] | None
    contributions: bool
    rng: Rng
    n_jobs: int | None
    progress: bool | Callable[[float], object] | None


class EstimateOptions(Options, total=False):
    """The options of an entropy, a divergence or a `Functional`, besides the `Options` of every function.

    Attributes
    ----------
    ln_g : array, column or callable
        The log density of g at each row of `x`, in place of a sample `y`. A function is called once, with `x`.
    method : {"auto", "naive", "weighted", "debiased", "debiased-weighted"}
        All but "auto" are the formulas of Berrett and Samworth (2023), on the data as given.
    k : int or pair of int
        The highest rank for one of those formulas, or one for each sample.
    lowest_rank_share : float
        The lowest weighted rank, as a share of `k`. The default is 0.05.
    """

    ln_g: Data | Hashable | Callable[[Any], ArrayLike] | None
    method: Literal["auto", "naive", "weighted", "debiased", "debiased-weighted"]
    k: int | tuple[int, int] | None
    lowest_rank_share: float | None


class Given:
    """The options of one call. Each step takes those that it applies, and any that are left are a mistake."""

    def __init__(self, options: Mapping[str, object]) -> None:
        self._left: dict[str, Any] = dict(options)
        if self._left.get("trials") is not None and self._left.get("clusters") is None:
            self._left["clusters"] = self._left.pop("trials")
        self.threads = _threads(self.take("n_jobs"))
        self.nan_policy = self.take("nan_policy")
        if self.nan_policy not in (None, "omit", "raise"):
            raise ValueError(f'nan_policy must be "omit" or "raise", since no result is NaN; it is {self.nan_policy!r}')

    def take(self, name: str) -> Any:
        """None if it was not given."""
        return self._left.pop(name, None)

    def require_none_left(self) -> None:
        known = sorted(EstimateOptions.__optional_keys__)
        for name, value in self._left.items():
            if name not in known:
                meant = ["rng"] if name in ("seed", "random_state") else get_close_matches(name, known, n=1)
                raise TypeError(f"there is no option {name!r}" + "".join(f"; did you mean {it!r}?" for it in meant))
            if value is not None:
                raise TypeError(f"the option {name!r} does not apply to this call")


def whole(value: object, name: str, least: int = 0) -> int:
    """An option that is a whole number, within what the library's integers hold."""
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if not least <= number < 2**63:
        raise ValueError(f"{name} must be at least {least} and below 2**63, not {number}")
    return number


def optional_whole(value: object, name: str) -> int | None:
    return None if value is None else whole(value, name)


def seed(rng: Rng) -> int:
    """An integer is the command's ``--seed``, and anything else draws one."""
    if rng is None or isinstance(rng, int | np.integer):
        return whole(rng or 0, "rng")
    return int(np.random.default_rng(rng).integers(2**63))


def _threads(n_jobs: object) -> int:
    """0 stands for the library's default."""
    if n_jobs is None:
        return 0
    count = whole(n_jobs, "n_jobs", least=-(2**63))
    if count == 0:
        raise ValueError("n_jobs must not be 0; -1 uses every core")
    return count if count > 0 else max((os.process_cpu_count() or 1) + 1 + count, 1)

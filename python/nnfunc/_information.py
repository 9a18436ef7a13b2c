"""Information between columns and between time series, and tests."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsIndex, Unpack, overload

from . import _core, _input, _job
from ._columns import Columns, read
from ._estimates import Estimate, Estimates, LagTable, TestResult
from ._options import Data, Given, Options, optional_whole, seed, whole

# Just past what the library takes, for it to refuse.
_MOST_LAGS = 10_001


@overload
def mutual_information(
    x: Data,
    y: Data,
    *,
    given: Data | None = None,
    lag: int | None = None,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimate: ...
@overload
def mutual_information(
    x: Data,
    y: Data,
    *,
    given: Data | None = None,
    lag: Iterable[int],
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimates: ...
def mutual_information(
    x: Data,
    y: Data,
    *,
    given: Data | None = None,
    lag: int | Iterable[int] | None = None,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimate | Estimates:
    """The mutual information of `x` and `y`, or what they share beyond `given`.

    Parameters
    ----------
    x, y : array or table
        Any number of columns each, of numbers, labels or dates. Rows are paired by position, not by an index.
    given : array or table, optional
        Columns to condition on.
    lag : int or iterable of int, optional
        The rows are steps in time, and `x` leads `y` by so many.
    permutations : int, optional
        Also tests whether the information is 0, for `Estimate.pvalue`.
    **options
        Weights, kinds of column, threads and so on: see `Options`.

    Returns
    -------
    Estimate, or Estimates for several lags

    Examples
    --------
    >>> result = nnfunc.mutual_information(cause[:-2], effect[2:])
    >>> round(result.correlation, 1)  # 1/√2
    0.7
    >>> int(nnfunc.mutual_information(cause, effect, lag=range(4)).values.argmax())
    2
    """
    data = {"x": x, "y": y, "given": given}
    if lag is not None:
        return _lagged("information", data, lag, permutations, Given(options))
    call = Given(options)
    count = optional_whole(permutations, "permutations")
    return Estimate(_job.run(call, _input.sides(call, data), lambda job: job.information(count)))


def information_by_lag(
    x: Data,
    y: Data,
    lags: Iterable[int],
    *,
    given: Data | None = None,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> LagTable:
    """What each column of `x` alone tells of `y`, at each lag.

    Parameters
    ----------
    x, y, given, permutations, **options
        As for `mutual_information`. Here the kinds of the columns of `x` come from their types alone.
    lags : iterable of int
        By how many rows a column leads `y`.

    Examples
    --------
    >>> found = nnfunc.information_by_lag({"cause": cause, "other": x[:3000]}, effect, range(1, 4))
    >>> found.to_pandas("correlation").round(1).loc[2].to_dict()["cause"]
    0.7
    """
    threads = Given(options).threads
    columns = read(x, "x", threads)
    if not columns.values:
        raise ValueError("x has no columns")
    others = {"y": read(y, "y", threads), "given": None if given is None else read(given, "given", threads)}
    steps = _steps(lags)
    options["rng"] = seed(options.get("rng"))
    found = {}
    for label, values in zip(columns.labels, columns.values, strict=True):
        data = {"x": Columns([label], [values], has_names=True), **others}
        found[label] = Estimates(_over_lags("information", data, steps, permutations, Given(options)))
    return LagTable(found)


@overload
def transfer_entropy(
    source: Data,
    target: Data,
    *,
    given: Data | None = None,
    lag: int = 1,
    history: int | None = None,
    source_history: int = 1,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimate: ...
@overload
def transfer_entropy(
    source: Data,
    target: Data,
    *,
    given: Data | None = None,
    lag: Iterable[int],
    history: int | None = None,
    source_history: int = 1,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimates: ...
def transfer_entropy(
    source: Data,
    target: Data,
    *,
    given: Data | None = None,
    lag: int | Iterable[int] = 1,
    history: int | None = None,
    source_history: int = 1,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimate | Estimates:
    """What `source` tells of the next value of `target`, beyond what the target's own past does.

    Parameters
    ----------
    source, target : array or table
        Series with one step in each row, the oldest first. A missing value is a gap.
    given : array or table, optional
        Other series, whose past is given too.
    lag : int or iterable of int
        The source's newest value is so many rows before the target's next.
    history : int, optional
        The number of past values of the target and of each given series. By default it is chosen from the data.
    source_history : int
        The number of the source's values, from the lag back.
    permutations : int, optional
        Also tests whether it is 0, against so many surrogates, for `Estimate.pvalue`.
    **options
        See `Options`. `trials` labels the rows of trials, which may differ in length, and ``contributions=True`` keeps
        the local values.

    Returns
    -------
    Estimate, or Estimates for several lags

    Examples
    --------
    >>> forward = nnfunc.transfer_entropy(cause, effect, lag=2, permutations=99)
    >>> low, high = forward.confidence_interval(0.99)
    >>> low < 0.347 < high, forward.pvalue  # ½ ln 2
    (True, 0.01)
    """
    data = {"source": source, "target": target, "given": given}
    return _lagged("transfer", data, lag, permutations, Given(options), history, source_history)


def information_storage(
    series: Data,
    *,
    given: Data | None = None,
    history: int | None = None,
    permutations: int | None = None,
    **options: Unpack[Options],
) -> Estimate:
    """The active information storage: what the past of a series tells of its next value.

    Parameters
    ----------
    series, given, history, permutations, **options
        As for `transfer_entropy` and its target.

    Examples
    --------
    >>> abs(nnfunc.information_storage(cause).value) < 0.02  # White noise stores nothing.
    True
    """
    return Estimate(
        _over_lags("storage", {"series": series, "given": given}, [1], permutations, Given(options), history)
    )


def total_correlation(x: Data, **options: Unpack[Options]) -> Estimate:
    """The information that the columns of `x` share: the sum of their entropies, less that of all of them.

    Parameters
    ----------
    x, **options
        As for `kl`, but with the `Options` of every function alone.

    Examples
    --------
    >>> low, high = nnfunc.total_correlation(np.c_[cause[:-2], effect[2:]]).confidence_interval(0.99)
    >>> low < 0.347 < high
    True
    """
    call = Given(options)
    return Estimate(_job.run(call, _input.samples(call, {"x": x}), _core.Job.total_correlation))


def test_equal(x: Data, y: Data, *, permutations: int = 199, **options: Unpack[Options]) -> TestResult:
    """A permutation test of whether two samples come from the same distribution.

    Parameters
    ----------
    x, y : array or table
        As for `kl`.
    permutations : int
        The least p-value is 1 / (`permutations` + 1).
    **options
        See `Options`.

    Examples
    --------
    >>> nnfunc.test_equal(x, y).pvalue
    0.005
    """
    call = Given(options)
    count = whole(permutations, "permutations")
    return TestResult(_job.run(call, _input.samples(call, {"x": x, "y": y}), lambda job: job.test_equal(count)))


def test_independent(
    x: Data, y: Data, *, given: Data | None = None, permutations: int = 199, **options: Unpack[Options]
) -> TestResult:
    """A permutation test of whether `x` and `y` are independent, or independent given other columns.

    Parameters
    ----------
    x, y, given, **options
        As for `mutual_information`.
    permutations : int
        The least p-value is 1 / (`permutations` + 1).

    Examples
    --------
    >>> statistic, pvalue = nnfunc.test_independent(cause[:-2], effect[2:], permutations=999)
    >>> pvalue
    0.001
    """
    call = Given(options)
    count = whole(permutations, "permutations")
    prepared = _input.sides(call, {"x": x, "y": y, "given": given})
    return TestResult(_job.run(call, prepared, lambda job: job.test_independent(count)))


# Otherwise pytest would take these for tests in any module that imports them.
vars(test_equal)["__test__"] = vars(test_independent)["__test__"] = False

type _Measure = Literal["information", "transfer", "storage"]


def _lagged(
    measure: _Measure,
    data: Mapping[str, object],
    lag: int | Iterable[int],
    permutations: int | None,
    call: Given,
    history: int | None = None,
    source_history: int = 1,
) -> Estimate | Estimates:
    report = _over_lags(measure, data, _steps(lag), permutations, call, history, source_history)
    return Estimates(report) if isinstance(lag, Iterable) else Estimate(report)


def _over_lags(
    measure: _Measure,
    data: Mapping[str, object],
    lags: list[int],
    permutations: int | None,
    call: Given,
    history: int | None = None,
    source_history: int = 1,
) -> _core.Report:
    count = optional_whole(permutations, "permutations")
    histories = optional_whole(history, "history"), whole(source_history, "source_history")
    return _job.run(call, _input.sides(call, data, "series"), lambda job: job.lagged(measure, lags, *histories, count))


def _steps(lag: SupportsIndex | Iterable[SupportsIndex]) -> list[int]:
    lags = itertools.islice(lag, _MOST_LAGS) if isinstance(lag, Iterable) else [lag]
    steps = [whole(step, "lag", least=-(2**62)) for step in lags]
    if not steps:
        raise ValueError("there must be at least one lag")
    return steps

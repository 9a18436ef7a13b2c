"""The jobs on whole tables."""

from typing import Unpack

from . import _core, _input, _job
from ._options import Data, Given, Names, Options, optional_whole
from ._scores import Drift, InformationMatrix, Ranking


def rank(
    table: Data, target: Names | Data, *, given: Names | Data | None = None, **options: Unpack[Options]
) -> Ranking:
    """What each column of a table tells of a target.

    Numbers, text, booleans and dates mix freely, and being missing is a value of its own. A column that cannot be
    scored, such as a constant or an identifier, is listed with the reason.

    Parameters
    ----------
    table : table or array
    target : column or array
        The name or position of one of its columns, or a label or a number for each of its rows.
    given : columns, array or table, optional
        Counts only what a column adds to these.
    **options
        Weights, kinds of column, threads and so on: see `Options`.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> ranking = nnfunc.rank(table, "cured")
    >>> ranking.columns[0]
    'dose'
    >>> list(ranking.to_pandas())
    ['column', 'value', 'low', 'high', 'standard_error', 'share', 'p_value', 'q_value', 'reason']
    """
    call = Given(options)
    prepared = _input.whole_table(call, table, {"target": target, "given": given})
    return Ranking(_job.run(call, prepared, _core.Job.rank), prepared.labels)


def select(table: Data, target: Names | Data, *, most: int | None = None, **options: Unpack[Options]) -> Ranking:
    """The columns in the order in which they add information about a target, until none does.

    Parameters
    ----------
    table, target, **options
        As for `rank`.
    most : int, optional
        Stops at so many columns.

    Returns
    -------
    Ranking
        Each value is what the column adds to those before it.

    Examples
    --------
    >>> nnfunc.select(table, "cured").columns
    ['dose']
    """
    call = Given(options)
    count = optional_whole(most, "most")
    prepared = _input.whole_table(call, table, {"target": target})
    return Ranking(_job.run(call, prepared, lambda job: job.select(count)), prepared.labels)


def matrix(table: Data, *, given: Names | Data | None = None, **options: Unpack[Options]) -> InformationMatrix:
    """The information in every pair of a table's columns.

    Parameters
    ----------
    table, given, **options
        As for `rank`.

    Returns
    -------
    InformationMatrix

    Examples
    --------
    >>> nnfunc.matrix(table).to_pandas()["cured"].idxmax()
    'dose'
    """
    call = Given(options)
    prepared = _input.whole_table(call, table, {"given": given})
    return InformationMatrix(_job.run(call, prepared, _core.Job.matrix), prepared.labels)


def drift(x: Data, y: Data, **options: Unpack[Options]) -> Drift:
    """How two tables differ by Jensen–Shannon divergence: as a whole, in each column, and in how columns relate.

    Parameters
    ----------
    x, y : table or array
        Their columns are matched by name, and are taken as by `rank`.
    **options
        See `Options`. A date or a running total differs between any two periods, so `exclude` it.

    Returns
    -------
    Drift

    Examples
    --------
    >>> before, after = table[:1000], table[1000:]
    >>> found = nnfunc.drift(before, after.assign(age=after["age"] + 10))
    >>> found.columns[0], found.pvalue < 0.001
    ('age', True)
    """
    call = Given(options)
    prepared = _input.samples(call, {"x": x, "y": y}, is_whole=True)
    return Drift(_job.run(call, prepared, _core.Job.drift), prepared.labels)

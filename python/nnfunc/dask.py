"""Jobs on tables that are too wide, or have too many groups, for one machine.

Each function returns a `dask.delayed.Delayed`, which runs on whatever scheduler is in use.
"""

from collections.abc import Hashable, Sequence
from itertools import batched
from typing import Any, Unpack

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed

from . import _tables
from ._options import Options, seed
from ._scores import Drift, Ranking

__all__ = ["drift_by", "rank"]

# A shuffle keeps no order, so rows take theirs along in these columns.
_ORDER = ["__nnfunc_partition", "__nnfunc_row"]


def rank(
    table: dd.DataFrame,
    target: str,
    *,
    given: Sequence[str] = (),
    columns_per_task: int = 100,
    **options: Unpack[Options],
) -> Delayed:
    """`nnfunc.rank`, with a task for each block of columns. From Parquet, a task reads only the columns that it needs.

    Parameters
    ----------
    table : dask.dataframe.DataFrame
    target : str
    given : list of str
    columns_per_task : int
        All the rows of so many columns must fit in a worker's memory, about five times over.
    **options
        See `nnfunc.Options`. Columns, weights and clusters must go by name. Each task uses one thread by default.

    Returns
    -------
    Delayed
        It computes to one `nnfunc.Ranking`, whose p-values are adjusted for all the columns.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> rank(dd.from_pandas(table, npartitions=4), "cured", columns_per_task=2).compute().columns[0]
    'dose'
    """
    settings = _for_tasks(options)
    by_row = [settings.get(option) for option in ("weights", "log_weights", "clusters", "trials")]
    shared = list(dict.fromkeys([target, *_names(given), *(name for value in by_row for name in _names(value))]))
    left_out = {*shared, *_names(settings.pop("exclude", None))}
    asked = _names(settings.pop("columns", table.columns))
    kinds = {option: settings.pop(option) for option in ("categorical", "continuous", "periodic") if option in settings}
    for name in [*left_out, *asked, *(name for columns in kinds.values() for name in _names(columns))]:
        if name not in table.columns:
            raise ValueError(f"there is no column {name!r}")
    tasks = []
    for block in batched((name for name in asked if name not in left_out), columns_per_task, strict=False):
        names = [*block, *shared]
        own = {option: _among(columns, names) for option, columns in kinds.items()}
        tasks.append(delayed(_rank)(table[names].to_delayed(), target, _names(given), settings | own))
    return delayed(Ranking.merged)(tasks)  # type: ignore[no-any-return]


def drift_by(x: dd.DataFrame, y: dd.DataFrame, by: str, **options: Unpack[Options]) -> Delayed:
    """`nnfunc.drift` for each group of two tables' rows. Each table is read once, and a group's rows keep their order.

    Parameters
    ----------
    x, y : dask.dataframe.DataFrame
    by : str
        The column that names the groups. The rows in which it is missing are the group None.
    **options
        As for `rank`.

    Returns
    -------
    Delayed
        It computes to a dictionary with a `nnfunc.Drift` for each group. A group that cannot have one, as when it is
        in only one table, has the `ValueError` that says why.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> before, after = table[:1000], table[1000:]
    >>> after = after.assign(age=after["age"] + 10 * (after["site"] == "Lima"))
    >>> found = drift_by(dd.from_pandas(before, 2), dd.from_pandas(after, 2), "site").compute()
    >>> [site for site, drift in found.items() if drift.pvalue < 0.001]
    ['Lima']
    """
    for argument, table in (("x", x), ("y", y)):
        if by not in table.columns:
            raise ValueError(f"{argument} has no column {by!r}")
    # Equal values of `by` go to the same partition of each.
    count = max(x.npartitions, y.npartitions)
    tables: list[Any] = [x, y]
    parts = [table.map_partitions(_numbered).shuffle(by, npartitions=count).to_delayed() for table in tables]
    settings = _for_tasks(options)
    tasks = [delayed(_drifts)(in_x, in_y, by, settings) for in_x, in_y in zip(*parts, strict=True)]
    return delayed(_joined)(tasks)  # type: ignore[no-any-return]


def _for_tasks(options: Options) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return {"n_jobs": 1, "progress": False} | given | {"rng": seed(options.get("rng"))}


def _names(columns: Any) -> list[str]:
    if isinstance(columns, str):
        return [columns]
    names = [] if columns is None else list(columns) if isinstance(columns, Sequence | pd.Index | dict) else [columns]
    if not all(isinstance(name, str) for name in names):
        raise TypeError("on Dask, columns, weights and clusters must go by name")
    return names


def _among(columns: Any, names: list[str]) -> Any:
    """What an option says of the columns that have these `names`."""
    own = [name for name in _names(columns) if name in names]
    return {name: columns[name] for name in own} if isinstance(columns, dict) else own


def _rank(partitions: list[pd.DataFrame], target: str, given: list[str], options: dict[str, Any]) -> Ranking:
    return _tables.rank(pd.concat(partitions, ignore_index=True), target, given=given, **options)


def _numbered(partition: pd.DataFrame, partition_info: dict[str, Any] | None = None) -> pd.DataFrame:
    number = partition_info["number"] if partition_info else 0
    return partition.assign(**dict(zip(_ORDER, (number, np.arange(len(partition))), strict=True)))


def _drifts(x: pd.DataFrame, y: pd.DataFrame, by: str, options: dict[str, Any]) -> dict[Hashable, Drift | ValueError]:
    in_x, in_y = (_groups(table, by) for table in (x, y))
    found: dict[Hashable, Drift | ValueError] = {}
    for group in in_x | in_y:
        if group not in in_x or group not in in_y:
            found[group] = ValueError(f"the group {group!r} is only in {'x' if group in in_x else 'y'}")
            continue
        try:
            found[group] = _tables.drift(in_x[group], in_y[group], **options)
        except ValueError as error:
            found[group] = error
    return found


def _groups(table: pd.DataFrame, by: str) -> dict[Hashable, pd.DataFrame]:
    groups: Any = table.sort_values(_ORDER).groupby(by, dropna=False, sort=False)
    return {None if pd.isna(group) else group: rows.drop(columns=[by, *_ORDER]) for group, rows in groups}


def _joined(parts: list[dict[Hashable, Drift | ValueError]]) -> dict[Hashable, Drift | ValueError]:
    return {group: found for part in parts for group, found in part.items()}

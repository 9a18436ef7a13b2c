"""Entropies, divergences, information and other functionals of densities, from samples, with confidence intervals.

Every function takes lists, NumPy arrays, and pandas, polars and Arrow tables, and the same keyword `Options`. The
modules `nnfunc.sklearn`, `nnfunc.tigramite` and `nnfunc.dask` work with those packages.

Examples
--------
The examples of all functions may use `np` and `nnfunc`, and these:

>>> rng = np.random.default_rng(0)
>>> x, y = rng.normal(0, 1, 5000), rng.normal(1, 1, 5000)
>>> cause = rng.normal(size=3000)
>>> effect = np.roll(cause, 2) + rng.normal(size=3000)
>>> import pandas as pd
>>> table = pd.DataFrame({"age": rng.normal(50, 10, 2000), "dose": rng.random(2000)})
>>> table["site"] = rng.choice(["Oslo", "Lima", "Pune"], 2000)
>>> table["cured"] = rng.random(2000) < table["dose"]

The Kullback–Leibler divergence of `x` from `y` is ½:

>>> result = nnfunc.kl(x, y)
>>> round(result.value, 1)
0.5
"""

from ._catalogue import (
    bhattacharyya,
    chi2,
    compare,
    cross_entropy,
    entropy,
    hellinger,
    henze_penrose,
    jeffreys,
    js,
    kl,
    l2,
    overlap,
    renyi,
    triangular,
    tsallis,
    tv,
)
from ._core import VERSION
from ._estimates import Estimate, Estimates, LagTable, TestResult
from ._functional import Explanation, Functional, explain
from ._information import (
    information_by_lag,
    information_storage,
    mutual_information,
    test_equal,
    test_independent,
    total_correlation,
    transfer_entropy,
)
from ._options import EstimateOptions, Options
from ._result import ConfidenceInterval
from ._scores import Drift, InformationMatrix, LoneCategory, Ranking, Relation
from ._tables import drift, matrix, rank, select
from ._warnings import DataWarning, GrowthWarning, IntervalWarning, NnfuncWarning

__version__ = VERSION

__all__ = [
    "ConfidenceInterval",
    "DataWarning",
    "Drift",
    "Estimate",
    "EstimateOptions",
    "Estimates",
    "Explanation",
    "Functional",
    "GrowthWarning",
    "InformationMatrix",
    "IntervalWarning",
    "LagTable",
    "LoneCategory",
    "NnfuncWarning",
    "Options",
    "Ranking",
    "Relation",
    "TestResult",
    "bhattacharyya",
    "chi2",
    "compare",
    "cross_entropy",
    "drift",
    "entropy",
    "explain",
    "hellinger",
    "henze_penrose",
    "information_by_lag",
    "information_storage",
    "jeffreys",
    "js",
    "kl",
    "l2",
    "matrix",
    "mutual_information",
    "overlap",
    "rank",
    "renyi",
    "select",
    "test_equal",
    "test_independent",
    "total_correlation",
    "transfer_entropy",
    "triangular",
    "tsallis",
    "tv",
]

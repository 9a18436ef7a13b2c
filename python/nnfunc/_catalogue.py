"""The built-in functionals. The examples use the data in the package's own docstring."""

from typing import Unpack

from . import _core, _input, _job
from ._estimates import Estimate, Estimates
from ._functional import estimate
from ._options import Data, EstimateOptions, Given, Options

_built_in = _core.Functional.built_in


def entropy(x: Data, *, order: float = 1.0, tsallis: bool = False, **options: Unpack[EstimateOptions]) -> Estimate:
    """Shannon's differential entropy −∫ f ln f, or Rényi's or Tsallis's.

    Parameters
    ----------
    x : array or table
        Points from the density f, one in each row.
    order : float
        An order α other than 1 gives Rényi's entropy, ln(∫ f^α) / (1 − α).
    tsallis : bool
        Gives (1 − ∫ f^α) / (α − 1) in place of that.
    **options
        Weights, kinds of column, threads and so on: see `EstimateOptions`.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> round(nnfunc.entropy(x).value, 1)  # ½ ln(2πe) = 1.42
    1.4
    """
    return estimate(_built_in("tsallis_entropy" if tsallis else "entropy", order), x, None, options)


def kl(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Kullback–Leibler divergence ∫ f ln(f/g).

    Parameters
    ----------
    x, y : array or table
        Points from the densities f and g, one in each row. The columns of two tables are matched by name. Their text
        is used as categories if its labels recur; dates and row numbers are left out unless `columns` names them.
    **options
        Weights, kinds of column, threads, a known `ln_g` in place of `y` and so on: see `EstimateOptions`.

    Returns
    -------
    Estimate

    Warns
    -----
    IntervalWarning
        If some of `x` lies where `y` has no points, so that the interval has no upper end.

    Examples
    --------
    >>> low, high = nnfunc.kl(x, y).confidence_interval(0.99)
    >>> low < 0.5 < high
    True
    >>> round(nnfunc.kl(x, ln_g=-0.5 * ((x - 1) ** 2 + np.log(2 * np.pi))).value, 1)
    0.5
    """
    return estimate(_built_in("kl"), x, y, options)


def cross_entropy(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The cross-entropy −∫ f ln g.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.cross_entropy(x, y).confidence_interval(0.99)
    >>> low < 1.919 < high
    True
    """
    return estimate(_built_in("cross_entropy"), x, y, options)


def jeffreys(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Jeffreys divergence ∫ (f − g) ln(f/g), which is `kl` in both orders.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.jeffreys(x, y).confidence_interval(0.99)
    >>> low < 1 < high
    True
    """
    return estimate(_built_in("jeffreys"), x, y, options)


def renyi(x: Data, y: Data | None = None, *, order: float, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Rényi divergence ln(∫ f^α g^(1−α)) / (α − 1).

    Parameters
    ----------
    x, y, **options
        As for `kl`.
    order : float
        α, which is positive. Order 1 gives `kl`.

    Examples
    --------
    >>> low, high = nnfunc.renyi(x, y, order=0.5).confidence_interval(0.99)
    >>> low < 0.25 < high
    True
    """
    return estimate(_built_in("renyi", order), x, y, options)


def tsallis(x: Data, y: Data | None = None, *, order: float, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Tsallis divergence (∫ f^α g^(1−α) − 1) / (α − 1).

    Parameters
    ----------
    x, y, **options
        As for `kl`.
    order : float
        α, which is positive. Order 1 gives `kl`.

    Examples
    --------
    >>> low, high = nnfunc.tsallis(x, y, order=0.5).confidence_interval(0.99)
    >>> low < 0.235 < high
    True
    """
    return estimate(_built_in("tsallis", order), x, y, options)


def js(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Jensen–Shannon divergence, which runs from 0 for equal laws to ln 2 for disjoint ones.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.js(x, y).confidence_interval(0.99)
    >>> low < 0.111 < high
    True
    """
    return estimate(_built_in("js"), x, y, options)


def hellinger(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The squared Hellinger distance 1 − ∫ √(fg).

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.hellinger(x, y).confidence_interval(0.99)
    >>> low < 0.118 < high
    True
    """
    return estimate(_built_in("hellinger"), x, y, options)


def bhattacharyya(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The Bhattacharyya distance −ln ∫ √(fg).

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.bhattacharyya(x, y).confidence_interval(0.99)
    >>> low < 0.125 < high
    True
    """
    return estimate(_built_in("bhattacharyya"), x, y, options)


def chi2(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """Pearson's χ² divergence ∫ (f − g)² / g.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.chi2(x, y).confidence_interval(0.99)
    >>> low < 1.718 < high
    True
    """
    return estimate(_built_in("chi2"), x, y, options)


def triangular(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The triangular discrimination ∫ (f − g)² / (f + g), which is at most 2.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.triangular(x, y).confidence_interval(0.99)
    >>> low < 0.408 < high
    True
    """
    return estimate(_built_in("triangular"), x, y, options)


def tv(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The total variation distance ½ ∫ |f − g|: the most by which the chances of one event can differ.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.tv(x, y).confidence_interval(0.99)
    >>> low < 0.383 < high
    True
    """
    return estimate(_built_in("tv"), x, y, options)


def overlap(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The overlap ∫ min(f, g), which is 1 − `tv`.

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.overlap(x, y).confidence_interval(0.99)
    >>> low < 0.617 < high
    True
    """
    return estimate(_built_in("overlap"), x, y, options)


def l2(x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
    """The squared L2 distance ∫ (f − g)².

    Parameters
    ----------
    x, y, **options
        As for `kl`.

    Examples
    --------
    >>> low, high = nnfunc.l2(x, y).confidence_interval(0.99)
    >>> low < 0.125 < high
    True
    """
    return estimate(_built_in("l2"), x, y, options)


def henze_penrose(
    x: Data, y: Data | None = None, *, prior: float = 0.5, **options: Unpack[EstimateOptions]
) -> Estimate:
    """The Henze–Penrose divergence 1 − ∫ fg / (pf + (1 − p)g), with bounds in `Estimate.bayes_error`.

    Parameters
    ----------
    x, y, **options
        As for `kl`.
    prior : float
        p, the probability of the class of `x`.

    Examples
    --------
    >>> low, high = nnfunc.henze_penrose(x, y).confidence_interval(0.99)
    >>> low < 0.204 < high
    True
    """
    return estimate(_built_in("henze_penrose", prior), x, y, options)


def compare(x: Data, y: Data, **options: Unpack[Options]) -> Estimates:
    """Six divergences from one model: `kl`, `jeffreys`, `js`, `hellinger`, `bhattacharyya` and `triangular`.

    They obey the inequalities between them, and one that is infinite gets an open interval without stopping the rest.

    Parameters
    ----------
    x, y : array or table
        As for `kl`.
    **options
        See `Options`.

    Examples
    --------
    >>> [estimate.name for estimate in nnfunc.compare(x, y)][:2]
    ['Kullback–Leibler divergence', 'Jeffreys divergence']
    """
    given = Given(options)
    return Estimates(_job.run(given, _input.samples(given, {"x": x, "y": y}), _core.Job.compare))

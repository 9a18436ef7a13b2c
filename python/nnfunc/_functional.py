"""A φ of the caller's own, and the way from any functional to its estimate."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from . import _core, _input, _job
from ._estimates import Estimate
from ._options import Data, EstimateOptions, Given, whole


class Functional:
    """The functional T = ∫ f φ(f, g) for a φ of your own.

    φ is differentiated symbolically, and checked to be in the class that can be estimated.

    Parameters
    ----------
    phi : str
        A Rust expression in `u`, the density of `x`, and `v`, that of `y`, such as ``(u / v).ln().powi(2)``. It may
        also be any smooth function of means, such as ``mean_x(|u, v| v / (u + v)).ln()``.
    beta : int
        β*, the highest order of the derivatives that are used and checked.
    unchecked : bool
        Estimate it even if it fails the growth check.
    **parameters : float
        The value of each other name in `phi`.

    Raises
    ------
    ValueError
        If the text is no φ, or φ is shown to be outside the class. The message points at the place.

    Examples
    --------
    `x` and `y` are normal, and their means are 1 apart. So ∫ √(fg) is exp(−1/8) = 0.88:

    >>> affinity = nnfunc.Functional("(v / u).powf(power)", power=0.5)
    >>> round(affinity.estimate(x, y).value, 1)
    0.9
    """

    def __init__(self, phi: str, *, beta: int = 4, unchecked: bool = False, **parameters: float) -> None:
        self._definition = (phi, beta, unchecked, parameters)
        self._compiled = _core.Functional.parse(phi, whole(beta, "beta"), list(parameters.items()), not unchecked)

    @property
    def samples(self) -> int:
        """The number of samples that it takes."""
        return self._compiled.samples()

    def estimate(self, x: Data, y: Data | None = None, **options: Unpack[EstimateOptions]) -> Estimate:
        """Estimates it from `x`, and from `y` if φ has `v` in it. For the options, see `EstimateOptions`."""
        return estimate(self._compiled, x, y, options)

    def explain(self, dimension: int = 1, **densities: Any) -> Explanation:
        """What `nnfunc.explain` says of it, for the same options."""
        phi, beta, _, parameters = self._definition
        return explain(phi, dimension, beta=beta, parameters=parameters, **densities)

    def __repr__(self) -> str:
        phi, _, _, parameters = self._definition
        return f"Functional({phi!r}{''.join(f', {name}={value!r}' for name, value in parameters.items())})"

    def __getstate__(self) -> tuple[str, int, bool, dict[str, float]]:
        return self._definition

    def __setstate__(self, definition: tuple[str, int, bool, dict[str, float]]) -> None:
        phi, beta, unchecked, parameters = definition
        Functional.__init__(self, phi, beta=beta, unchecked=unchecked, **parameters)


@dataclass(frozen=True, repr=False)
class Explanation:
    """What is known of a φ before it sees any data. It prints as the command's `explain` does."""

    text: str
    details: dict[str, Any]
    """What that command's ``--json`` has: the `terms` with their derivatives, `kappa`, and the `theory`."""

    @property
    def verdict(self) -> str:
        """That of the growth check: "proved", "refuted" or "unknown"."""
        return str(self.details["verdict"])

    def __repr__(self) -> str:
        return self.text


def explain(
    phi: str,
    dimension: int = 1,
    *,
    beta: int = 4,
    parameters: Mapping[str, float] | None = None,
    gaussians: float | tuple[float, float] | None = None,
    students: tuple[float, float] | None = None,
    radial_betas: tuple[float, float, float, float] | None = None,
    assume: tuple[float, float, float, float] | None = None,
) -> Explanation:
    """The derivatives and the growth class of a φ, and whether the theory of Berrett and Samworth (2023) covers it.

    Parameters
    ----------
    phi, beta, parameters
        As for `Functional`.
    dimension : int
        That of the points.
    gaussians : float or pair
        The densities are normal, and g's variance is at least this multiple of f's, and at most a second one. This is
        the default, with (1, 1).
    students : pair
        They are Student's t, with these degrees of freedom.
    radial_betas : (a_f, b_f, a_g, b_g)
        They are ∝ ‖x‖^(a−1) (1 − ‖x‖)^(b−1) on the unit ball.
    assume : (α, β, λ₁, λ₂)
        They have these moments, smoothness and tail exponents.

    Examples
    --------
    >>> nnfunc.explain("(u / v).ln().powi(2)", dimension=3).verdict
    'proved'
    >>> nnfunc.explain("(u / v).ln().sqrt()").verdict
    'refuted'
    """
    if sum(option is not None for option in (gaussians, students, radial_betas, assume)) > 1:
        raise TypeError("give only one of gaussians, students, radial_betas and assume")
    dimension = whole(dimension, "dimension")
    if students is not None:
        densities = _core.Assumptions.students(dimension, students)
    elif radial_betas is not None:
        densities = _core.Assumptions.radial_betas(dimension, radial_betas[:2], radial_betas[2:])
    elif assume is not None:
        moments, smoothness, *tails = assume
        densities = _core.Assumptions(dimension, moments, smoothness, tails)
    elif gaussians is None or isinstance(gaussians, tuple | list):
        densities = _core.Assumptions.gaussians(dimension, gaussians or (1, 1))
    else:
        densities = _core.Assumptions.gaussians(dimension, (gaussians, float("inf")))
    text, record = densities.explain(phi, whole(beta, "beta"), list((parameters or {}).items()))
    return Explanation(text, json.loads(record))


def estimate(functional: _core.Functional, x: Data, y: Data | None, options: EstimateOptions) -> Estimate:
    given = Given(options)
    takes_two = functional.samples() == 2
    ln_g = given.take("ln_g") if takes_two else None
    if not takes_two and y is not None:
        raise TypeError("this functional takes one sample, but two were given")
    if takes_two and (y is None) == (ln_g is None):
        raise TypeError("this functional compares two densities: give either a second sample y, or ln_g")
    method = given.take("method") or "auto"
    share = given.take("lowest_rank_share")
    ranks = _ranks(given.take("k"))
    prepared = _input.samples(given, {"x": x} if y is None else {"x": x, "y": y}, ln_g=ln_g)
    return Estimate(_job.run(given, prepared, lambda job: job.estimate(functional, method, ranks, share)))


def _ranks(k: object) -> tuple[int, int] | None:
    if k is None:
        return None
    in_x, in_y = k if isinstance(k, tuple | list) and len(k) == 2 else (k, k)
    return whole(in_x, "k"), whole(in_y, "k")

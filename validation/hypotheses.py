"""Laws under which the tests' nulls are true, and laws under which they are false."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from common import Array, Rng

EACH = 200  # rows in each of two samples
ROWS = 250  # rows for a test of independence

Draw = Callable[[Rng], list[Array]]  # two samples, or X, Y and any condition
Law = Callable[[Rng, int, int], Array]  # from the numbers of rows and columns


def normal(rng: Rng, rows: int, d: int) -> Array:
    return rng.standard_normal((rows, d))


def skewed(rng: Rng, rows: int, d: int) -> Array:
    return rng.lognormal(0, 1.5, (rows, d))


def tied(rng: Rng, rows: int, d: int) -> Array:
    return rng.poisson(1, (rows, d)).astype(float)


def half_zeros(rng: Rng, rows: int, d: int) -> Array:
    return np.maximum(normal(rng, rows, d), 0)


def flags(rng: Rng, rows: int, d: int) -> Array:
    """Each column is 1 in 3% of the rows."""
    return np.column_stack([rng.permutation(rows) < 0.03 * rows for _ in range(d)]).astype(float)


def flags_and_number(rng: Rng, rows: int, d: int) -> Array:
    return np.hstack([flags(rng, rows, d - 1), normal(rng, rows, 1)])


# Two samples.


def one_law(law: Law, d: int, rng: Rng, m: int = EACH, n: int = EACH) -> list[Array]:
    return np.split(law(rng, m + n, d), [m])


def resampled_samples(d: int, rng: Rng) -> list[Array]:
    return [rng.choice(sample, len(sample)) for sample in one_law(normal, d, rng)]


def shift(d: int, length: float, rng: Rng) -> list[Array]:
    x, y = one_law(normal, d, rng)
    return [x, y + length / np.sqrt(d)]


def shift_of_one(d: int, length: float, rng: Rng) -> list[Array]:
    x, y = one_law(normal, d, rng)
    y[:, 0] += length
    return [x, y]


def scale(d: int, factor: float, rng: Rng) -> list[Array]:
    x, y = one_law(normal, d, rng)
    return [x, factor * y]


def correlation(d: int, rho: float, rng: Rng) -> list[Array]:
    x, y = one_law(normal, d, rng)
    return [x, np.sqrt(1 - rho) * y + np.sqrt(rho) * normal(rng, EACH, 1)]


def heavy_tails(d: int, freedom: float, rng: Rng) -> list[Array]:
    """A normal law against Student's with the same covariance."""
    x, y = one_law(normal, d, rng)
    return [x, y * np.sqrt((freedom - 2) / rng.chisquare(freedom, (EACH, 1)))]


def two_modes(d: int, centre: float, rng: Rng) -> list[Array]:
    """The first column has modes at ±centre, and keeps its mean and variance."""
    x, y = one_law(normal, d, rng)
    y[:, 0] = centre * rng.choice([-1, 1], EACH) + np.sqrt(1 - centre**2) * y[:, 0]
    return [x, y]


# X and Y.


def independent(law: Law, x_columns: int, y_columns: int, rng: Rng) -> list[Array]:
    return [law(rng, ROWS, x_columns), law(rng, ROWS, y_columns)]


def resampled_rows(draw: Draw, rng: Rng) -> list[Array]:
    rows = rng.integers(ROWS, size=ROWS)
    return [part[rows] for part in draw(rng)]


def linear(d: int, rho: float, rng: Rng) -> list[Array]:
    """Each column of Y is correlated with its own column of X."""
    x, noise = independent(normal, d, d, rng)
    return [x, rho * x + np.sqrt(1 - rho**2) * noise]


def regression(d: int, rho: float, rng: Rng) -> list[Array]:
    """One column of Y is correlated with the sum of X's."""
    x, noise = independent(normal, d, 1, rng)
    return [x, rho * x.sum(1, keepdims=True) / np.sqrt(d) + np.sqrt(1 - rho**2) * noise]


def quadratic(d: int, size: float, rng: Rng) -> list[Array]:
    x, noise = independent(normal, d, 1, rng)
    return [x, size * x[:, :1] ** 2 + noise]


def wave(d: int, size: float, rng: Rng) -> list[Array]:
    x, noise = independent(normal, d, 1, rng)
    return [x, size * np.cos(4 * x[:, :1]) + noise]


def heteroscedastic(d: int, size: float, rng: Rng) -> list[Array]:
    x, noise = independent(normal, d, 1, rng)
    return [x, np.exp(size * x[:, :1]) * noise]


def ring(d: int, radius: float, rng: Rng) -> list[Array]:
    x, y = independent(normal, d, 1, rng)
    angle = rng.uniform(0, 2 * np.pi, ROWS)
    x[:, 0] += radius * np.cos(angle)
    y[:, 0] += radius * np.sin(angle)
    return [x, y]


# X and Y given Z. They are independent given Z if and only if their noises have a correlation `rho` of 0.


def given_linear(d: int, rho: float, rng: Rng) -> list[Array]:
    (a, b), z = linear(1, rho, rng), normal(rng, ROWS, d)
    mean = z.sum(1, keepdims=True) / np.sqrt(d)
    return [mean + a, mean + b, z]


def given_nonlinear(d: int, rho: float, rng: Rng) -> list[Array]:
    (a, b), z = linear(1, rho, rng), normal(rng, ROWS, d)
    mean = np.sin(2 * z[:, :1]) + z[:, :1] * z[:, -1:]
    return [mean + 0.5 * a, np.tanh(mean) + 0.5 * b, z]


def given_heteroscedastic(d: int, rho: float, rng: Rng) -> list[Array]:
    (a, b), z = linear(1, rho, rng), normal(rng, ROWS, d)
    spread = np.exp(0.7 * z[:, :1])
    return [spread * a, spread * b, z]


def given_discrete(d: int, rho: float, rng: Rng) -> list[Array]:
    (a, b), z = linear(1, rho, rng), rng.integers(4, size=(ROWS, d)).astype(float)
    mean = z.sum(1, keepdims=True) % 3
    return [mean + a, mean + b, z]


def all_discrete(d: int, rho: float, rng: Rng) -> list[Array]:
    return [np.round(part) for part in given_discrete(d, rho, rng)]


class Case(NamedTuple):
    name: str
    draw: Draw


class Group(NamedTuple):
    test: str  # equal, independent or given
    null_holds: bool
    cases: list[Case]


def in_columns(name: str, draw: Callable[[int, float, Rng], list[Array]], effects: dict[int, float]) -> list[Case]:
    """A case for each number of columns, with its effect."""
    return [Case(f"{name}, d = {d}", partial(draw, d, effect)) for d, effect in effects.items()]


NULL_LAWS: list[tuple[str, Law, int]] = [
    ("normal", normal, 1),
    ("normal", normal, 5),
    ("normal", normal, 20),
    ("lognormal", skewed, 2),
    ("heavy ties", tied, 1),
    ("heavy ties", tied, 3),
    ("half zeros", half_zeros, 2),
    ("rare flags", flags, 3),
    ("rare flags and a number", flags_and_number, 3),
]

# Against shifts and linear dependence, the effects give the peer a power of 0.4 to 0.8.
GROUPS = {
    "equal-size": Group(
        "equal",
        True,
        [
            *(Case(f"{name}, d = {d}", partial(one_law, law, d)) for name, law, d in NULL_LAWS),
            *(Case(f"repeated rows, d = {d}", partial(resampled_samples, d)) for d in (1, 5)),
            Case("300 and 30 rows, d = 3", partial(one_law, normal, 3, m=300, n=30)),
            Case("30 and 300 rows with ties, d = 3", partial(one_law, tied, 3, m=30, n=300)),
        ],
    ),
    "independent-size": Group(
        "independent",
        True,
        [
            *(Case(f"{name}, d = {d}", partial(independent, law, d, d)) for name, law, d in NULL_LAWS),
            *(
                Case(f"repeated rows, d = {d}", partial(resampled_rows, partial(independent, normal, d, d)))
                for d in (1, 5)
            ),
            Case("10 columns and 1", partial(independent, normal, 10, 1)),
        ],
    ),
    "given-size": Group(
        "given",
        True,
        [
            *in_columns("linear", given_linear, {1: 0, 5: 0}),
            *in_columns("nonlinear", given_nonlinear, {1: 0, 3: 0}),
            *in_columns("heteroscedastic", given_heteroscedastic, {1: 0, 3: 0}),
            *in_columns("discrete condition", given_discrete, {1: 0, 2: 0}),
            *in_columns("all discrete", all_discrete, {1: 0, 2: 0}),
            Case("repeated rows, d = 1", partial(resampled_rows, partial(given_linear, 1, 0))),
        ],
    ),
    "equal-shift": Group(
        "equal",
        False,
        [
            *in_columns("shift", shift, {1: 0.23, 2: 0.26, 5: 0.3, 20: 0.39}),
            *in_columns("shift of one column", shift_of_one, {5: 0.3, 20: 0.39}),
        ],
    ),
    "equal-shape": Group(
        "equal",
        False,
        [
            *in_columns("scale", scale, {1: 1.3, 5: 1.15, 20: 1.08}),
            *in_columns("correlation", correlation, {2: 0.45, 5: 0.3}),
            *in_columns("heavy tails", heavy_tails, {1: 3.5, 5: 6}),
            *in_columns("two modes", two_modes, {1: 0.87, 3: 0.93}),
        ],
    ),
    "independent-linear": Group(
        "independent",
        False,
        [
            *in_columns("linear", linear, {1: 0.15, 2: 0.13, 5: 0.11, 20: 0.11}),
            *in_columns("linear, one column of Y", regression, {5: 0.21, 20: 0.27}),
        ],
    ),
    "independent-shape": Group(
        "independent",
        False,
        [
            *in_columns("quadratic", quadratic, {1: 0.2, 5: 0.35}),
            *in_columns("ring", ring, {1: 2.8, 3: 3.5}),
            *in_columns("wave", wave, {1: 0.6, 3: 1.2}),
            *in_columns("heteroscedastic", heteroscedastic, {1: 0.2, 5: 0.28}),
        ],
    ),
    "given-power": Group(
        "given",
        False,
        [
            *in_columns("linear", given_linear, {1: 0.2, 5: 0.2}),
            *in_columns("nonlinear", given_nonlinear, {1: 0.2, 3: 0.2}),
            *in_columns("heteroscedastic", given_heteroscedastic, {1: 0.2}),
            *in_columns("discrete condition", given_discrete, {1: 0.2}),
        ],
    ),
}

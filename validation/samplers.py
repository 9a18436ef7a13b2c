"""Samplers, and laws with known answers for them to draw from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from common import Array, Rng

H = 0.5 * (1 + np.log(2 * np.pi))


class Law(NamedTuple):
    """A map of N(0, I) with a constant Jacobian. Samplers run before it or after it."""

    dimension: int
    forward: Callable[[Array], Array]
    back: Callable[[Array], Array]
    ln_jacobian: float

    @property
    def entropy(self) -> float:
        return float(self.dimension * H + self.ln_jacobian)

    def ln_density(self, points: Array) -> Array:
        """Up to a constant."""
        return np.asarray(-0.5 * (self.back(points) ** 2).sum(-1))


def normal(dimension: int, correlation: float = 0.0) -> Law:
    """Columns of variance 1, whose correlation falls as a power of their distance."""
    steps = np.arange(dimension)
    root = np.linalg.cholesky(correlation ** np.abs(steps[:, None] - steps))
    inverse = np.linalg.inv(root)
    return Law(dimension, lambda z: z @ root.T, lambda x: x @ inverse.T, float(np.log(np.diag(root)).sum()))


def banana(dimension: int) -> Law:
    """The second column is bent by the square of the first."""

    def bend(points: Array, sign: float) -> Array:
        bent = points.copy()
        bent[..., 1] += sign * 0.7 * (points[..., 0] ** 2 - 1)
        return bent

    return Law(dimension, lambda z: bend(z, 1), lambda x: bend(x, -1), 0.0)


def autoregression(rng: Rng, rows: int, columns: int, *feedback: float) -> Array:
    """Independent stationary series of variance 1."""
    settling = 3000
    poles = [1, *(-np.array(feedback))]
    size = np.linalg.norm(lfilter([1], poles, np.eye(1, settling)[0]))
    return np.asarray(lfilter([1], poles, rng.standard_normal((settling + rows, columns)), axis=0)[settling:] / size)


def switching(rng: Rng, rows: int, states: int, stay: float) -> Array:
    """A Markov chain that otherwise draws its state anew, with equal chances."""
    return np.asarray(rng.integers(states, size=rows + 1)[np.cumsum(rng.random(rows) > stay)][:, None])


def metropolis(rng: Rng, rows: int, law: Law, step: float) -> Array:
    """A random walk that starts in its law, and repeats a row for each step that it rejects."""
    moves, bars = step * rng.standard_normal((rows, law.dimension)), np.log(rng.random(rows))
    chain = np.empty_like(moves)
    here = law.forward(rng.standard_normal(law.dimension))
    height = law.ln_density(here)
    for row in range(rows):
        there = here + moves[row]
        if (new := law.ln_density(there)) - height > bars[row]:
            here, height = there, new
        chain[row] = here
    return chain


def with_counts(chain: Array) -> Array:
    """Each run of repeats once, with its length in a last column."""
    firsts = np.flatnonzero(np.r_[True, (chain[1:] != chain[:-1]).any(1)])
    return np.column_stack([chain[firsts], np.diff(np.r_[firsts, len(chain)])])


def ensemble(rng: Rng, rows: int, law: Law, walkers: int) -> Array:
    """The stretch move of Goodman and Weare (2010), with one step of every walker after another."""
    here = law.forward(rng.standard_normal((walkers, law.dimension)))
    half, steps = walkers // 2, []
    for _ in range(-(-rows // walkers)):
        for own, others in ((slice(half), slice(half, None)), (slice(half, None), slice(half))):
            partners = here[others][rng.integers(half, size=half)]
            stretch = (1 + rng.random(half)) ** 2 / 2
            there = partners + stretch[:, None] * (here[own] - partners)
            gain = (law.dimension - 1) * np.log(stretch) + law.ln_density(there) - law.ln_density(here[own])
            here[own] = np.where((gain > np.log(rng.random(half)))[:, None], there, here[own])
        steps.append(here.copy())
    return np.vstack(steps)[:rows]


def importance(rng: Rng, rows: int, law: Law, scale: float, shift: float = 0.0) -> Array:
    """Draws of a Student law with 5 degrees of freedom, with their log weights in a last column."""
    t = rng.standard_normal((rows, law.dimension)) / np.sqrt(rng.chisquare(5, (rows, 1)) / 5)
    points = shift + scale * t
    ln_proposal = -0.5 * (5 + law.dimension) * np.log1p((t**2).sum(1) / 5)
    return np.column_stack([points, law.ln_density(points) - ln_proposal - 800])


def nested(rng: Rng, rows: int, law: Law) -> Array:
    """Exact nested sampling in a ball, with the weights of the expected volumes in a last column."""
    d, widest = law.dimension, 12.0
    depth = d * np.log(widest / np.sqrt(d)) + 9
    per_row = depth / rows
    radii = widest * np.exp(-np.cumsum(rng.exponential(per_row, rows)) / d)
    directions = rng.standard_normal((rows, d))
    points = directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    return np.column_stack([law.forward(points), np.exp(-0.5 * radii**2 - per_row * np.arange(rows))])


def clustered(rng: Rng, rows: int, columns: int, size: int, shared: float) -> Array:
    """Rows of N(0, I) in a random order, of whose variance a cluster has this `shared` part. Its number comes last."""
    labels = rng.integers(rows // size, size=rows)
    effects = rng.standard_normal((rows // size, columns))[labels]
    return np.column_stack([shared**0.5 * effects + (1 - shared) ** 0.5 * rng.standard_normal((rows, columns)), labels])

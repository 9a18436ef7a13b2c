"""Pairs of densities (f, g) that can be sampled and evaluated exactly, in any dimension d."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import gammaln, logsumexp
from sklearn.mixture import GaussianMixture

from common import Array, Rng

Map = Callable[[Array], Array]
Frozen = Any  # a distribution of scipy.stats, with its parameters

# Families that are fitted to a file: its name, its columns of measurements, and the parts of the mixture.
FITTED = {"telescope": ("magic04.data", 10, 24), "banknotes": ("data_banknote_authentication.txt", 4, 12)}


@dataclass
class Law:
    draw: Callable[[Rng, int], Array]
    logpdf: Map


def log_ball_volume(d: int) -> float:
    return float(d / 2 * np.log(np.pi) - gammaln(1 + d / 2))


def normal(d: int, mean: float | Array = 0.0, sd: float = 1.0) -> Law:
    return Law(
        lambda rng, n: mean + sd * rng.standard_normal((n, d)),
        lambda x: -0.5 * (((x - mean) / sd) ** 2).sum(1) - d * np.log(sd * np.sqrt(2 * np.pi)),
    )


def iid(d: int, dist: Frozen) -> Law:
    """Independent columns."""
    return Law(lambda rng, n: dist.rvs((n, d), random_state=rng), lambda x: dist.logpdf(x).sum(1))


def radial(d: int, radius: Frozen) -> Law:
    """A uniform direction times a radius."""

    def draw(rng: Rng, n: int) -> Array:
        z = rng.standard_normal((n, d))
        return np.asarray(z / np.linalg.norm(z, axis=1, keepdims=True) * radius.rvs((n, 1), random_state=rng))

    def logpdf(x: Array) -> Array:
        r = np.linalg.norm(x, axis=1)
        return np.asarray(radius.logpdf(r) - np.log(d) - log_ball_volume(d) - (d - 1) * np.log(r))

    return Law(draw, logpdf)


def mixture(weights: list[float], parts: list[Law]) -> Law:
    def draw(rng: Rng, n: int) -> Array:
        counts = rng.multinomial(n, weights)
        return rng.permutation(np.vstack([p.draw(rng, int(c)) for p, c in zip(parts, counts)]))

    return Law(draw, lambda x: logsumexp([np.log(w) + p.logpdf(x) for w, p in zip(weights, parts)], 0))


def warp(law: Law, forward: Map, inverse: Map, log_det: Callable[[Array], Array | float] = lambda x: 0.0) -> Law:
    """The law of forward(Z); log_det(x) is ln|d forward / dz| at z = inverse(x)."""
    return Law(lambda rng, n: forward(law.draw(rng, n)), lambda x: law.logpdf(inverse(x)) - log_det(x))


def affine(law: Law, root: Array, mean: float | Array = 0.0) -> Law:
    back = np.linalg.inv(root)
    return warp(
        law, lambda z: z @ root.T + mean, lambda x: (x - mean) @ back.T, lambda x: np.log(root.diagonal()).sum()
    )


def correlate(law: Law, d: int, rho: float) -> Law:
    i = np.arange(d)
    return affine(law, np.linalg.cholesky(rho ** np.abs(i[:, None] - i)))


def bend(x: Array, by: float) -> Array:
    x = x.copy()
    x[:, 1::2] += by * x[:, : x.shape[1] // 2 * 2 : 2] ** 2
    return x


def fitted(rows: Array, first: Array, d: int, parts: int) -> list[Law]:
    """Two laws shaped like d columns of real data: one rich normal mixture, weighted towards either class."""
    z = rows[:, np.random.default_rng(d).permutation(rows.shape[1])[:d]]
    z = (z - z.mean(0)) / z.std(0)
    model = GaussianMixture(parts, reg_covar=2e-3, tol=1e-2, random_state=0).fit(z)
    a, b = (model.predict_proba(z[which]).mean(0) for which in (first, ~first))
    laws = [affine(normal(d), np.linalg.cholesky(cov), mean) for mean, cov in zip(model.means_, model.covariances_)]
    return [mixture(p * a + (1 - p) * b, laws) for p in (0.75, 0.25)]


def families(d: int, data: Path | None) -> dict[str, list[Law]]:
    """f and g for each family that exists in d dimensions. The fitted ones need the folder of data."""
    r = np.sqrt(d)
    shifted = [normal(d), normal(d, 0.7 / r, 1 + 0.3 / r)]

    def student(shift: float, scale: float) -> Law:
        t = stats.multivariate_t(np.full(d, shift), scale**2 * np.eye(d), df=5)
        return Law(lambda rng, n: t.rvs(n, random_state=rng).reshape(n, d), t.logpdf)

    def lognormal(law: Law) -> Law:
        return warp(law, lambda z: np.exp(0.7 * z), lambda x: np.log(x) / 0.7, lambda x: np.log(0.7 * x).sum(1))

    def clusters(weights: list[float], spread: float) -> Law:
        centres = np.random.default_rng(d).standard_normal((5, d)) * 3 / d**0.25
        return mixture(weights, [normal(d, c, s * spread) for c, s in zip(centres, [0.3, 0.5, 1, 0.7, 1.4])])

    modes = [normal(d, 2.5 / r, 0.6), normal(d, -2.5 / r)]
    pairs = {
        "gauss": shifted,
        "same": [correlate(normal(d), d, 0.5)] * 2,
        "lognormal": [lognormal(correlate(law, d, 0.5)) for law in shifted],
        "student": [correlate(law, d, 0.3) for law in (student(0, 1), student(0.7 / r, 1.2))],
        "bimodal": [mixture([p, 1 - p], modes) for p in (0.6, 0.25)],
        "clusters": [clusters([0.3, 0.25, 0.2, 0.15, 0.1], 1), clusters([0.1, 0.15, 0.2, 0.25, 0.3], 1.1)],
        "cube": [iid(d, stats.uniform()), iid(d, stats.truncexpon(1.8 / r, scale=r / 1.8))],
        "skewed": [correlate(iid(d, stats.gamma(3, scale=s)), d, 0.7) for s in (1, 1 + 0.5 / r)],
        "radial-beta": [radial(d, stats.beta(d, (d + 3) * s)) for s in (1, 1 - 0.44 / r)],
        "shell": [radial(d, stats.gamma(20, scale=1 / 20)), radial(d, stats.gamma(12, scale=1 / 11))],
    }
    if d > 1:
        pairs["banana"] = [warp(law, lambda z: bend(z, 0.7), lambda x: bend(x, -0.7)) for law in shifted]
        pairs["correlated"] = [correlate(normal(d), d, 0.8 / d**0.35), normal(d, 0, 1.05)]
    for name, (file, columns, parts) in FITTED.items():
        if data is not None and d <= columns:
            cells = np.loadtxt(data / file, str, delimiter=",")
            pairs[name] = fitted(cells[:, :-1].astype(float), cells[:, -1] == cells[0, -1], d, parts)
    return pairs

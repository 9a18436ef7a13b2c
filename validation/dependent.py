"""The problems of rows.py: samples that are weighted or dependent, and what is true of them."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri
from scipy.stats import rankdata

import nnfunc
from common import Array, Rng
from samplers import (
    H,
    Law,
    autoregression,
    banana,
    clustered,
    ensemble,
    importance,
    metropolis,
    nested,
    normal,
    switching,
    with_counts,
)
from tables import r_table

Draw = Callable[[Rng, int], list[Array]]
Ask = Callable[..., Any]


class Problem(NamedTuple):
    """A function of the package, samples for it with so many rows, and the truth. A test's is NaN if its null holds."""

    name: str
    ask: Ask
    draw: Draw
    truth: float | Callable[[int], float] = np.nan
    last_column: str = ""
    """The option that the last column of the first sample is for, such as "weights", if it is no coordinate."""


def of_columns(function: Ask, *columns: int, given: int | None = None, **fixed: Any) -> Ask:
    """A function of several arguments, as one of a sample that has them among its columns."""

    def ask(sample: Array, **options: Any) -> Any:
        condition = {} if given is None else {"given": sample[:, given]}
        return function(*(sample[:, column] for column in columns), **condition, **fixed, **options)

    return ask


MI = of_columns(nnfunc.mutual_information, 0, 1)
TE = of_columns(nnfunc.transfer_entropy, 0, 1)


def of_correlation(correlation: float) -> float:
    return float(-0.5 * np.log1p(-(correlation**2)))


def over_noise(signal: Array, noise: float) -> float:
    """What a signal with these values tells of itself plus normal noise: the entropy of the sum, less the noise's."""
    counts, edges = np.histogram(signal, 4000, (signal.min() - 8 * noise, signal.max() + 8 * noise))
    step = edges[1] - edges[0]
    kernel = np.exp(-0.5 * (np.arange(-int(8 * noise / step), int(8 * noise / step) + 1) * step / noise) ** 2)
    masses = np.convolve(counts / len(signal), kernel / kernel.sum())
    masses = masses[masses > 0]
    return float(-(masses * np.log(masses / step)).sum() - H - np.log(noise))


QUANTILES = ndtri((np.arange(200_000) + 0.5) / 200_000)


def one(make: Callable[[Rng, int], Array]) -> Draw:
    return lambda rng, rows: [make(rng, rows)]


def lagged(series: Array) -> Array:
    return np.concatenate([series[:1] * 0, series[:-1]])


def driven(rng: Rng, rows: int, memory: float, signal: Callable[[Array], Array], noise: float = 1.0) -> Array:
    """A white source, and a target that adds a function of it to its own past."""
    source, error = rng.standard_normal((2, rows + 500))
    return np.column_stack([source, lfilter([1], [1, -memory], signal(lagged(source)) + noise * error)])[500:]


def linear() -> Iterator[Problem]:
    def at(name: str, *feedback: float) -> Iterator[Problem]:
        def series(law: Law) -> Draw:
            return one(lambda rng, rows: law.forward(autoregression(rng, rows, law.dimension, *feedback)))

        def shifted(rng: Rng, rows: int) -> list[Array]:
            return [autoregression(rng, rows, 2, *feedback) + shift for shift in ([0, 0], [1, 0])]

        yield Problem(f"entropy, {name}", nnfunc.entropy, series(normal(3, 0.5)), normal(3, 0.5).entropy)
        yield Problem(f"information, {name}", MI, series(normal(2, 0.7)), of_correlation(0.7))
        yield Problem(f"no information, {name}", MI, series(normal(2)), 0.0)
        yield Problem(f"KL, {name}", nnfunc.kl, shifted, 0.5)

    for feedback in (0.5, 0.9, 0.98):
        yield from at(f"AR({feedback})", feedback)
    yield from at("oscillating", 1.8, -0.9)

    def under_noise(law: Law) -> Draw:
        def make(rng: Rng, rows: int) -> Array:
            slow = autoregression(rng, rows, law.dimension, 0.95)
            return law.forward((slow + rng.standard_normal(slow.shape)) / np.sqrt(2))

        return one(make)

    yield Problem("entropy, slow under noise", nnfunc.entropy, under_noise(normal(2)), 2 * H)
    yield Problem("information, slow under noise", MI, under_noise(normal(2, 0.7)), of_correlation(0.7))
    chain = one(lambda rng, rows: normal(3, 0.7).forward(autoregression(rng, rows, 3, 0.9)))
    yield Problem("none given the middle", of_columns(nnfunc.mutual_information, 0, 2, given=1), chain, 0.0)
    yield Problem("at a lag", of_columns(nnfunc.mutual_information, 0, 0, lag=3), chain, of_correlation(0.9**3))
    yield Problem("storage", of_columns(nnfunc.information_storage, 0), chain, of_correlation(0.9))
    for memory in (0.5, 0.98):
        pair = one(partial(driven, memory=memory, signal=lambda source: 0.5 * source))
        yield Problem(f"transfer, AR({memory})", TE, pair, 0.5 * np.log(1.25))
        yield Problem(f"no transfer back, AR({memory})", of_columns(nnfunc.transfer_entropy, 1, 0), pair, 0.0)
    free = one(lambda rng, rows: autoregression(rng, rows, 2, 1.8, -0.9))
    yield Problem("no transfer, oscillating", TE, free, 0.0)


def noisy_copy(rng: Rng, rows: int) -> Array:
    """Bits, each of which is the source's last one times the target's own, and is wrong one time in ten."""
    source = rng.integers(2, size=rows)
    return np.column_stack([source, np.cumsum(lagged(source) + (rng.random(rows) < 0.1)) % 2])


def nonlinear() -> Iterator[Problem]:
    def at(feedback: float) -> Iterator[Problem]:
        def wave(slow_noise: bool) -> Draw:
            def make(rng: Rng, rows: int) -> Array:
                x = autoregression(rng, rows, 1, feedback)
                return np.hstack([x, np.sin(2 * x) + 0.4 * autoregression(rng, rows, 1, feedback * slow_noise)])

            return one(make)

        def spread(rng: Rng, rows: int) -> list[Array]:
            return [np.exp(scale * autoregression(rng, rows, 2, feedback)) for scale in (1, 1.5)]

        of_wave = over_noise(np.sin(2 * QUANTILES), 0.4)
        bent = one(lambda rng, rows: banana(3).forward(autoregression(rng, rows, 3, feedback)))
        skewed = one(lambda rng, rows: np.exp(autoregression(rng, rows, 2, feedback)))
        name = f"AR({feedback})"
        yield Problem(f"wave, slow noise, {name}", MI, wave(True), of_wave)
        yield Problem(f"wave, white noise, {name}", MI, wave(False), of_wave)
        yield Problem(f"entropy of a banana, {name}", nnfunc.entropy, bent, 3 * H)
        yield Problem(f"entropy of lognormals, {name}", nnfunc.entropy, skewed, 2 * H)
        yield Problem(f"KL of lognormals, {name}", nnfunc.kl, spread, 2 * np.log(1.5) + 1 / 1.5**2 - 1)

    for feedback in (0.6, 0.95):
        yield from at(feedback)

    def states(rng: Rng, rows: int) -> Array:
        return np.hstack([switching(rng, rows, 3, 0.9) for _ in "xy"])

    def regimes(rng: Rng, rows: int) -> Array:
        state = switching(rng, rows, 2, 0.9)
        return np.hstack([state, 2 * state + autoregression(rng, rows, 1, 0.8)])

    yield Problem("no information, switching states", MI, one(states), 0.0)
    yield Problem("no transfer, switching states", TE, one(states), 0.0)
    yield Problem("a hidden regime", MI, one(regimes), over_noise(np.array([0.0, 2.0]), 1.0))
    yield Problem("transfer of bits", TE, one(noisy_copy), np.log(2) + 0.1 * np.log(0.1) + 0.9 * np.log(0.9))
    squared = one(partial(driven, memory=0.8, signal=lambda source: 0.6 * source**2))
    yield Problem("transfer of a square", TE, squared, over_noise(0.6 * QUANTILES**2, 1.0))


def posterior(sampler: Callable[[Rng, int, Law], Array], name: str, weights: str = "") -> Iterator[Problem]:
    """What is asked of a sampler's output. `weights` is the option for its last column, if it has one."""

    def draws(law: Law) -> Draw:
        return one(lambda rng, rows: sampler(rng, rows, law))

    two, five, bent = normal(2, 0.8), normal(5, 0.5), banana(3)

    def with_prior(rng: Rng, rows: int) -> list[Array]:
        return [sampler(rng, rows, five), 2 * rng.standard_normal((rows, 5))]

    gain = 5 * (np.log(2) + 0.5 / 4 - 0.5) - five.ln_jacobian
    yield Problem(f"entropy in 2, {name}", nnfunc.entropy, draws(two), two.entropy, weights)
    yield Problem(f"entropy in 5, {name}", nnfunc.entropy, draws(five), five.entropy, weights)
    yield Problem(f"entropy of a banana, {name}", nnfunc.entropy, draws(bent), bent.entropy, weights)
    yield Problem(f"a marginal's entropy, {name}", of_columns(nnfunc.entropy, 0), draws(five), H, weights)
    yield Problem(f"information, {name}", MI, draws(two), of_correlation(0.8), weights)
    yield Problem(f"no information, {name}", of_columns(nnfunc.mutual_information, 1, 2), draws(bent), 0.0, weights)
    yield Problem(f"KL from a prior, {name}", nnfunc.kl, with_prior, gain, weights)


def tuned(rng: Rng, rows: int, law: Law, boldness: float = 1.0) -> Array:
    return metropolis(rng, rows, law, boldness * 1.7 / np.sqrt(law.dimension))


def chains() -> Iterator[Problem]:
    yield from posterior(tuned, "tuned")
    yield from posterior(partial(tuned, boldness=0.4), "timid")
    yield from posterior(lambda rng, rows, law: with_counts(tuned(rng, rows, law, 1.6)), "bold, counted", "weights")


def ensembles() -> Iterator[Problem]:
    for walkers in (12, 40):
        yield from posterior(partial(ensemble, walkers=walkers), f"{walkers} walkers")


def weighted() -> Iterator[Problem]:
    yield from posterior(partial(importance, scale=1.2), "close", "log_weights")
    yield from posterior(partial(importance, scale=1.7, shift=0.4), "loose", "log_weights")


def clusters() -> Iterator[Problem]:
    def of(size: int, shared: float) -> Callable[[Rng, int, Law], Array]:
        def sampler(rng: Rng, rows: int, law: Law) -> Array:
            points = clustered(rng, rows, law.dimension, size, shared)
            return np.column_stack([law.forward(points[:, :-1]), points[:, -1]])

        return sampler

    yield from posterior(of(5, 0.9), "tight clusters of 5", "clusters")
    yield from posterior(of(25, 0.4), "loose clusters of 25", "clusters")


@cache
def records() -> dict[str, Array]:
    """Real series, as normal scores."""
    series = {
        "temperature": r_table("nycflights13", "weather", "temp"),
        "wind": r_table("nycflights13", "weather", "wind_speed"),
        "returns": np.diff(np.log(r_table("gt", "sp500", "close")), axis=0),
        "sunspots": r_table("datasets", "sunspot.month", "value"),
    }
    return {name: ndtri(rankdata(values[:, 0]) / (len(values) + 1)) for name, values in series.items()}


def stretch(name: str, rows: int) -> Array:
    """At most so many values. They are the same in each run, so the truth is that of their own law."""
    values = records()[name][:rows]
    return np.asarray((values - values.mean()) / values.std())


def real() -> Iterator[Problem]:
    def of(name: str) -> Iterator[Problem]:
        def planted(rng: Rng, rows: int) -> Array:
            x = stretch(name, rows)
            return np.column_stack([x, np.abs(x) + 0.6 * autoregression(rng, len(x), 1, 0.8)[:, 0]])

        def unrelated(rng: Rng, rows: int) -> Array:
            x = stretch(name, rows)
            return np.column_stack([autoregression(rng, len(x), 1, 0.95), x])

        def truth(rows: int) -> float:
            return over_noise(np.abs(stretch(name, rows)), 0.6)

        yield Problem(f"planted in {name}", MI, one(planted), truth)
        yield Problem(f"no information, {name}", MI, one(unrelated), 0.0)
        yield Problem(f"no transfer to {name}", TE, one(unrelated), 0.0)

    for name in ("temperature", "wind", "returns", "sunspots"):
        yield from of(name)


KINDS: dict[str, Callable[[], Iterator[Problem]]] = {
    "linear": linear,
    "nonlinear": nonlinear,
    "real": real,
    "metropolis": chains,
    "ensemble": ensembles,
    "importance": weighted,
    "nested": lambda: posterior(nested, "exact", "weights"),
    "clusters": clusters,
}


def nulls() -> Iterator[Problem]:
    """Tests whose null holds."""
    independent, two = of_columns(nnfunc.test_independent, 0, 1), normal(2)

    def at(name: str, *feedback: float) -> Iterator[Problem]:
        pair = one(lambda rng, rows: autoregression(rng, rows, 2, *feedback))
        three = one(lambda rng, rows: normal(3, 0.7).forward(autoregression(rng, rows, 3, *feedback)))
        yield Problem(f"independent, {name}", independent, pair)
        yield Problem(f"given, {name}", of_columns(nnfunc.test_independent, 0, 2, given=1), three)
        yield Problem(f"equal, {name}", nnfunc.test_equal, lambda rng, rows: pair(rng, rows) + pair(rng, rows))
        yield Problem(f"transfer, {name}", partial(TE, history=len(feedback), permutations=199), pair)

    for feedback in (0.3, 0.8, 0.97):
        yield from at(f"AR({feedback})", feedback)
    yield from at("oscillating", 1.9, -0.95)

    def beside_plain(make: Callable[[Rng, int], Array]) -> Draw:
        return lambda rng, rows: [make(rng, rows), rng.standard_normal((rows, 2))]

    samplers: list[tuple[str, str, Callable[[Rng, int], Array]]] = [
        ("Metropolis", "", partial(tuned, law=two)),
        ("ensemble", "", partial(ensemble, law=two, walkers=20)),
        ("importance", "log_weights", partial(importance, law=two, scale=1.7, shift=0.4)),
        ("nested", "weights", partial(nested, law=two)),
        ("clusters", "clusters", partial(clustered, columns=2, size=10, shared=0.6)),
    ]
    for name, option, make in samplers:
        yield Problem(f"independent, {name}", independent, one(make), last_column=option)
        yield Problem(f"equal, {name}", nnfunc.test_equal, beside_plain(make), last_column=option)
    states = one(lambda rng, rows: np.hstack([switching(rng, rows, 3, 0.9) for _ in "xy"]))
    yield Problem("independent, switching states", independent, states)
    yield Problem("transfer, switching states", partial(TE, history=1, permutations=199), states)
    back = one(partial(driven, memory=0.9, signal=lambda source: source**2))
    yield Problem("transfer back", of_columns(nnfunc.transfer_entropy, 1, 0, history=1, permutations=199), back)


def transfers() -> Iterator[Problem]:
    """Series whose transfer entropy is the same at every history."""
    links: list[tuple[str, float, Callable[[Array], Array], float]] = [
        ("linear", 0.9, lambda source: 0.5 * source, 1.0),
        ("linear, strong", 0.5, lambda source: source, 0.5),
        ("square", 0.7, lambda source: 0.6 * source**2, 1.0),
        ("wave", 0.6, lambda source: np.sin(2 * source), 0.6),
    ]
    for name, memory, signal, noise in links:
        draw = one(partial(driven, memory=memory, signal=signal, noise=noise))
        yield Problem(name, TE, draw, over_noise(signal(QUANTILES), noise))

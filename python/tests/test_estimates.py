"""Each function against a known truth, and against the command."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import nnfunc

NORMAL_ENTROPY = 0.5 * np.log(2 * np.pi * np.e)


def assert_holds(estimate, truth, most_width=0.3):
    low, high = estimate.confidence_interval(0.999)
    assert low <= truth <= high and high - low < most_width, estimate


def command(folder, line, *frames):
    files = [folder / f"{index}.parquet" for index in range(len(frames))]
    for file, frame in zip(files, frames):
        frame.to_parquet(file)
    done = subprocess.run(
        [sys.executable, "-m", "nnfunc", *line.split(), *files, "--json"], capture_output=True, check=True
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("line", "function", "options"),
    [
        (name.replace("_", "-"), getattr(nnfunc, name), {})
        for name in [
            "kl",
            "jeffreys",
            "js",
            "hellinger",
            "bhattacharyya",
            "chi2",
            "triangular",
            "tv",
            "overlap",
            "l2",
            "cross_entropy",
        ]
    ]
    + [
        ("renyi --order 0.3", nnfunc.renyi, {"order": 0.3}),
        ("tsallis --order 0.8", nnfunc.tsallis, {"order": 0.8}),
        ("henze-penrose --prior 0.2", nnfunc.henze_penrose, {"prior": 0.2}),
        ("kl --seed 5 --columns b", nnfunc.kl, {"rng": 5, "columns": "b"}),
        ("kl --periodic a=3", nnfunc.kl, {"periodic": {"a": 3}}),
        ("kl --method naive --k 4,7", nnfunc.kl, {"method": "naive", "k": (4, 7)}),
        (
            "kl --method debiased-weighted --lowest-rank-share 0.3",
            nnfunc.kl,
            {"method": "debiased-weighted", "lowest_rank_share": 0.3},
        ),
        ("custom --phi (v/u).powf(0.25)", nnfunc.Functional("(v/u).powf(a)", a=0.25).estimate, {}),
    ],
)
@pytest.mark.filterwarnings("ignore::nnfunc.IntervalWarning")
def test_a_divergence_has_the_bits_of_the_command(tmp_path, pair, line, function, options):
    frames = [pd.DataFrame(sample, columns=["a", "b"]) for sample in pair]
    expected = command(tmp_path, line, *frames)
    found = json.loads(function(*frames, **options).to_json())
    assert (found["value"], found["interval"]) == (expected["value"], expected["interval"])


def test_the_jobs_on_tables_give_what_the_command_does(tmp_path, patients):
    for line, found in [
        ("rank --target cured --given site", nnfunc.rank(patients, "cured", given="site")),
        ("select --target cured --most 1", nnfunc.select(patients, "cured", most=1)),
        ("matrix", nnfunc.matrix(patients)),
    ]:
        assert json.loads(found.to_json()) == command(tmp_path, line, patients)
    halves = patients[:700], patients[700:]
    assert json.loads(nnfunc.drift(*halves).to_json())["columns"] == command(tmp_path, "drift", *halves)["columns"]


def test_entropies(rng):
    x = rng.normal(size=4000)
    assert_holds(nnfunc.entropy(x), NORMAL_ENTROPY)
    assert_holds(nnfunc.entropy(x, order=2), np.log(2 * np.sqrt(np.pi)))
    assert_holds(nnfunc.entropy(x, order=2, tsallis=True), 1 - 1 / (2 * np.sqrt(np.pi)))


def test_weights_make_rows_stand_for_another_law(rng):
    x = rng.uniform(-5, 5, 6000)
    found = nnfunc.entropy(x, log_weights=norm.logpdf(x))
    assert_holds(found, NORMAL_ENTROPY)
    assert found.effective_rows[0] < 5000
    assert nnfunc.entropy(x, weights=norm.pdf(x)).value == pytest.approx(found.value, abs=1e-6)
    assert nnfunc.entropy({"x": x, "w": norm.logpdf(x)}, log_weights="w").value == found.value
    prior = rng.normal(0, 2, 6000)
    gain = np.log(2) + 1 / 8 - 0.5
    assert_holds(nnfunc.kl(x, prior, weights=norm.pdf(x)), gain)
    assert_holds(nnfunc.kl(prior / 2, x * 2, weights=(None, norm.pdf(x))), gain)


def test_weights_stay_with_their_rows_when_some_are_left_out(rng):
    x, weights = rng.normal(size=500), rng.random(500)
    x[::7] = np.nan
    kept = ~np.isnan(x)
    assert (
        nnfunc.entropy(x, weights=weights, nan_policy="omit").value
        == nnfunc.entropy(x[kept], weights=weights[kept]).value
    )


def test_weights_that_are_given_count_before_a_column_named_like_them(rng):
    frame = pd.DataFrame({"a": rng.normal(size=300), "sample_weight": rng.random(300)})
    assert nnfunc.entropy(frame, weights=np.ones(300)).dimension == 2


def test_clusters_widen_the_interval(rng):
    subjects = rng.permutation(np.repeat(np.arange(100), 20))
    x = rng.normal(size=100)[subjects] + 0.3 * rng.normal(size=2000)
    clustered = nnfunc.entropy(x, clusters=[f"subject {number}" for number in subjects])
    assert clustered.standard_error > 2 * nnfunc.entropy(x).standard_error
    assert_holds(clustered, NORMAL_ENTROPY + 0.5 * np.log(1.09), most_width=1)


def test_a_known_density_is_values_a_column_or_a_function(rng):
    x = rng.normal(size=3000)
    ln_g = norm(0, 2).logpdf
    found = nnfunc.kl(x, ln_g=ln_g)
    assert_holds(found, np.log(2) + 1 / 8 - 0.5)
    assert found.value == nnfunc.kl(x, ln_g=ln_g(x)).value == nnfunc.kl({"x": x, "g": ln_g(x)}, ln_g="g").value


def test_information_and_its_test_with_and_without_a_condition(rng):
    z = rng.normal(size=2000)
    x, y = z + rng.normal(size=(2, 2000))
    assert_holds(nnfunc.mutual_information(x, y), -0.5 * np.log(0.75))
    assert_holds(nnfunc.mutual_information(x, y, given=z), 0)
    assert nnfunc.test_independent(x, y).pvalue == nnfunc.mutual_information(x, y, permutations=199).pvalue == 0.005
    assert nnfunc.test_independent(x, y, given=z).pvalue > 0.01
    assert nnfunc.mutual_information(x, y, given=np.empty((2000, 0))) == nnfunc.mutual_information(x, y)


def test_series(rng):
    source = rng.normal(size=3000)
    target = np.roll(source, 2) + rng.normal(size=3000)
    by_lag = nnfunc.transfer_entropy(source, target, lag=range(1, 4), permutations=99)
    for estimate, truth in zip(by_lag, [0, 0.5 * np.log(2), 0], strict=True):
        assert_holds(estimate, truth)
    assert (by_lag[1].lag, by_lag[1].pvalue) == (2, 0.01)
    frame = nnfunc.information_by_lag({"s": source, "t": target}, target, [1, 2]).to_pandas("correlation")
    assert frame.loc[2, "s"] == pytest.approx(0.5**0.5, abs=0.05)
    assert frame.stack().drop((2, "s")).max() < 0.2


def test_no_lag_reaches_across_trials_or_gaps(rng):
    source, target = rng.normal(size=(2, 600))
    target[400] = np.nan
    found = nnfunc.transfer_entropy(source, target, history=1, trials=[0] * 100 + [1] * 500, contributions=True)
    assert np.flatnonzero(np.isnan(found.contributions[0])).tolist() == [0, 100, 400, 401]


def test_rows_values_stand_at_the_callers_rows(rng):
    x, y = rng.normal(size=3000), rng.normal(1, 1, 2000)
    x[5] = np.nan
    in_x, in_y = nnfunc.kl(x, y, nan_policy="omit", contributions=True).log_ratios
    assert np.flatnonzero(np.isnan(in_x)).tolist() == [5]
    for found, sample in [(in_x, x), (in_y, y)]:
        assert np.nanmedian(np.abs(found - (0.5 - sample))) < 0.1


def test_a_function_of_means_and_its_parameters(rng):
    varentropy = nnfunc.Functional("mean_x(|f| f.ln().powi(2)) - mean_x(|f| f.ln()).powf(p)", p=2)
    assert_holds(varentropy.estimate(rng.normal(size=5000)), 0.5, most_width=0.6)


def test_explain_gives_what_the_command_does(tmp_path):
    found = nnfunc.Functional("(u/v).powf(a)", a=0.25).explain(3, students=(5, 4))
    assert found.details == command(tmp_path, "explain --phi (u/v).powf(0.25) --dimension 3 --students 5,4")
    assert "Student t densities with 5 and 4 degrees of freedom in dimension 3" in str(found)


def test_the_seed_alone_decides_the_bits(pair):
    found = nnfunc.kl(*pair)
    assert found == nnfunc.kl(*pair, n_jobs=1) == nnfunc.kl(*pair, n_jobs=3, rng=0)
    by_generator = [nnfunc.kl(*pair, rng=np.random.default_rng(7)) for _ in range(2)]
    assert by_generator[0] == by_generator[1] != found

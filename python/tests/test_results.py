"""Results print, draw, convert and pickle."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import nnfunc

# It would be a tag in HTML, and a broken formula in matplotlib.
HOSTILE = r"<script>$\x$"


@pytest.fixture
def results(patients, pair):
    frame = patients.rename(columns={"dose": HOSTILE})
    x, y = pair
    with pytest.warns(nnfunc.IntervalWarning, match="no points"):
        unbounded = nnfunc.kl(x, y + 30, contributions=True)
    return [
        unbounded,
        nnfunc.entropy(x, order=2).in_bits(),
        nnfunc.kl(x, y, method="naive"),
        nnfunc.compare(x, y),
        nnfunc.transfer_entropy(x[:, 0], x[:, 1], lag=[1, 2], permutations=19),
        nnfunc.information_by_lag({HOSTILE: x[:, 0]}, x[:, 1], [0, 1]),
        nnfunc.test_equal(x, y),
        nnfunc.rank(frame.assign(same=1), "cured"),
        nnfunc.select({"a": x[:, 0]}, x[:, 1]),
        nnfunc.matrix(frame),
        nnfunc.drift(frame[:700], frame[700:].assign(site=HOSTILE)),
    ]


def test_every_result_prints_converts_draws_and_pickles(results):
    for result in results:
        again = pickle.loads(pickle.dumps(result))
        assert again == result and repr(again) == repr(result)
        pd.testing.assert_frame_equal(again.to_pandas(), result.to_pandas())
        assert "<table>" in result._repr_html_() and "<script>" not in result._repr_html_()
        figure = result.plot().figure
        figure.canvas.draw()
        pyplot.close(figure)


def test_an_estimate_follows_scipys_habits(pair):
    found = nnfunc.kl(*pair)
    usual, wide = found.confidence_interval(), found.confidence_interval(confidence_level=0.99)
    assert wide.low < usual.low < float(found) < usual.high < wide.high
    assert f"{found:.2f}" == f"{found.value:.2f}"
    assert str(found).startswith(f"Kullback–Leibler divergence: {found.value:.3f} nats (95% interval {usual.low:.3f}")
    assert found.in_bits().value == pytest.approx(found.value / np.log(2))
    assert found.to_pandas(0.99).loc[0, ["value", "low", "high"]].tolist() == [found.value, *wide]
    assert (found.rows, found.dimension, found.unit) == ((1000, 800), 2, "nats")


def test_the_arrays_of_a_ranking_and_of_a_matrix_agree(patients):
    ranking, matrix = nnfunc.rank(patients, "cured").in_bits(), nnfunc.matrix(patients).in_bits()
    low, high = ranking.confidence_interval(0.9)
    for what, expected in [
        ("value", ranking.values),
        ("low", low),
        ("high", high),
        ("standard_error", ranking.standard_errors),
    ]:
        assert matrix.to_pandas(0.9, what=what).loc[ranking.columns, "cured"].tolist() == pytest.approx(
            expected, abs=1e-3
        )
    assert matrix.to_pandas(what="p_value").loc["dose", "cured"] < 1e-9
    assert np.isnan(matrix.values.diagonal()).all()


def test_a_drift_lists_what_is_new(patients):
    before, after = patients[:750], patients[750:].reset_index(drop=True)
    after.loc[100:139, ["site", "age"]] = "Kyiv", 150.0
    found = nnfunc.drift(before, after, contributions=True)
    assert found.categories == [nnfunc.LoneCategory("site", "Kyiv", "Y", pytest.approx(40 / 750))]
    assert set(found.new_rows) >= set(range(100, 140)) and len(found.new_rows) < 50
    assert found.pvalue < 0.001 and found.overall.log_ratios[1][100:140].max() < -1


def test_a_phi_in_doubt_warns_unless_it_is_unchecked(pair):
    with pytest.warns(nnfunc.GrowthWarning, match="grows"):
        checked = nnfunc.Functional("u.powf(-0.55)").estimate(pair[0][:, 0])
    assert nnfunc.Functional("u.powf(-0.55)", unchecked=True).estimate(pair[0][:, 0]).value == checked.value


def test_pickles_of_version_1_open_whole():
    """Each came with what it then printed."""
    samples = pickle.loads((Path(__file__).parent / "fixtures" / "v1.pickle").read_bytes())
    assert len(samples) == 13
    for result, text, table in samples:
        assert repr(result) == text
        assert table is None or result.to_pandas().to_csv() == table
    assert samples[0][0].log_ratios[0].shape == (100,)


def test_a_pickle_of_a_newer_version_is_refused(pair):
    load, (version, *rest) = nnfunc.kl(*pair).__reduce__()
    with pytest.raises(ValueError, match="use a newer nnfunc"):
        load(version + 1, *rest)


def test_a_ranking_of_a_wide_array_prints_its_start(rng):
    x = rng.normal(size=(100, 5000))
    found = nnfunc.rank(x, x[:, 4500] + 0.1 * rng.normal(size=100))
    assert found.columns[0] == 4500
    assert repr(found).splitlines()[40:] == ["and 4961 more lines, which summary() has"]
    assert len(found.summary().splitlines()) == 5001

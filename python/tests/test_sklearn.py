import inspect

import numpy as np
import pytest
from scipy import sparse
from sklearn import feature_selection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import nnfunc.sklearn
from nnfunc.sklearn import InformationSelector, mutual_info_classif, mutual_info_regression


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore::sklearn.exceptions.SkipTestWarning")
def test_the_selector_passes_scikit_learns_checks():
    assert sum(check["status"] == "passed" for check in check_estimator(InformationSelector())) > 30


@pytest.mark.parametrize("function", [mutual_info_classif, mutual_info_regression])
def test_the_score_functions_take_scikit_learns_arguments(function):
    def arguments(function):
        return [(it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()]

    assert arguments(function) == arguments(getattr(feature_selection, function.__name__))


def test_scores_are_near_the_truth_in_the_order_of_the_features_and_never_negative(rng):
    X = np.c_[rng.normal(size=(3000, 8)), np.ones(3000)]
    found = mutual_info_regression(X, X[:, 2] + rng.normal(size=3000))
    assert found == pytest.approx(0.5 * np.log(2) * (np.arange(9) == 2), abs=0.04)
    assert found.min() == found[8] == 0


def test_a_feature_that_counts_the_rows_is_scored(rng):
    time = rng.permutation(1000)
    assert mutual_info_classif(time[:, None], time < 500)[0] == pytest.approx(np.log(2), abs=0.03)


def test_discrete_features_are_a_bool_a_mask_or_indices(rng):
    codes = rng.integers(0, 40, 3000)
    X, y = np.c_[rng.normal(size=3000), codes], rng.permutation(40)[codes] < 20
    found = mutual_info_classif(X, y, discrete_features=[1])
    assert found[1] == pytest.approx(np.log(2), abs=0.02)
    assert (found == mutual_info_classif(X, y, discrete_features=[False, True])).all()
    assert mutual_info_classif(X[:, 1:], y, discrete_features=True)[0] == pytest.approx(found[1], abs=0.01)
    with pytest.raises(ValueError, match="does not fit the 2 features"):
        mutual_info_classif(X, y, discrete_features=[2])


def test_a_sparse_matrix_is_scored_in_blocks_though_some_are_all_zeros(rng, monkeypatch):
    monkeypatch.setattr(nnfunc.sklearn, "_BLOCK_VALUES", 3 * 1000)
    X = np.c_[np.zeros((1000, 3)), rng.random((1000, 5)) < 0.5]
    found = mutual_info_classif(
        sparse.csr_matrix(X), np.where(X[:, 6], "yes", "no"), random_state=np.random.RandomState(0)
    )
    assert found == pytest.approx(np.log(2) * (np.arange(8) == 6), abs=0.01)


def test_the_selector_drops_a_twin_and_works_in_a_pipeline_on_text(patients):
    X = patients.drop(columns="cured").assign(grams=patients.dose / 1000)
    encoder = make_column_transformer((OneHotEncoder(), ["site"]), remainder="passthrough")
    model = make_pipeline(InformationSelector().set_output(transform="pandas"), encoder, LogisticRegression())
    model.fit(X, patients.cured)
    assert sorted(model[0].get_feature_names_out()) in (["dose", "site"], ["grams", "site"])

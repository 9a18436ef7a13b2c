"""Score functions and a feature selector for scikit-learn.

Examples
--------
>>> from sklearn.feature_selection import SelectKBest
>>> from nnfunc.sklearn import mutual_info_classif
>>> best = SelectKBest(mutual_info_classif, k=1).fit(table[["age", "dose"]], table["cured"])
>>> best.get_feature_names_out().tolist()
['dose']
"""

from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from . import _core
from ._options import Rng, seed
from ._tables import rank, select

__all__ = ["InformationSelector", "mutual_info_classif", "mutual_info_regression"]

type Discrete = Literal["auto"] | bool | ArrayLike

# Columns are scored in blocks of about so many values, so that a sparse matrix is never dense as a whole.
_BLOCK_VALUES = 1 << 24


def mutual_info_classif(
    X: Any,
    y: ArrayLike,
    *,
    discrete_features: Discrete = "auto",
    n_neighbors: int = 3,
    copy: bool = True,
    random_state: Rng = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """The mutual information of each feature with a class label, in place of scikit-learn's function of this name.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_samples, n_features)
        It may have NaN, which counts as a value of its own.
    y : array of shape (n_samples,)
    discrete_features : "auto", bool, mask or indices
        Which features hold labels. "auto" means none of a dense `X`, and all of a sparse one.
    n_neighbors, copy
        They have no effect: no number of neighbours has to be chosen, and `X` is never changed.
    random_state : int or random generator, optional
        The default gives the same result at each call.
    n_jobs : int, optional
        The number of threads. The default is 1, unless joblib's `parallel_config` says otherwise.

    Returns
    -------
    array of shape (n_features,)
        In nats, and clipped at 0. A feature that is constant, or has a new label in most rows, gets 0.

    Examples
    --------
    >>> int(mutual_info_classif(table[["age", "dose"]], table["cured"]).argmax())
    1
    """
    check_classification_targets(y)
    return _scores(X, y, True, discrete_features, random_state, n_jobs)


def mutual_info_regression(
    X: Any,
    y: ArrayLike,
    *,
    discrete_features: Discrete = "auto",
    n_neighbors: int = 3,
    copy: bool = True,
    random_state: Rng = None,
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """The same as `mutual_info_classif`, for a target of numbers.

    Examples
    --------
    >>> int(mutual_info_regression(np.c_[cause[2:], cause[:-2]], effect[2:]).argmax())
    1
    """
    return _scores(X, y, False, discrete_features, random_state, n_jobs)


class InformationSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects the features that add information about the target to those selected before, by `nnfunc.select`.

    It leaves out a feature that only repeats others, and finds the number of features by itself. A data frame may have
    text, dates and missing values, and the target may be labels or numbers.

    Parameters
    ----------
    max_features : int, optional
        Selects at most so many.
    discrete_features : "auto", bool, mask or indices
        Which features hold labels. With "auto" their types and values tell.
    random_state, n_jobs
        As for `mutual_info_classif`.

    Attributes
    ----------
    selection_ : nnfunc.Ranking
        What each selected feature adds, with its interval and p-value.
    support_ : array of bool
        Which features were selected.

    Examples
    --------
    >>> selector = InformationSelector().fit(table[["age", "dose", "site"]], table["cured"])
    >>> selector.get_feature_names_out().tolist()
    ['dose']
    """

    def __init__(
        self,
        max_features: int | None = None,
        *,
        discrete_features: Discrete = "auto",
        random_state: Rng = None,
        n_jobs: int | None = None,
    ) -> None:
        self.max_features = max_features
        self.discrete_features = discrete_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Selects the features of `X` that tell of `y`."""
        is_frame = hasattr(X, "columns") and y is not None
        X, y = validate_data(self, X, y, skip_check_array=is_frame, accept_sparse="csc", ensure_all_finite="allow-nan")
        names = list(X.columns) if is_frame else list(range(X.shape[1]))
        is_discrete = _mask(self.discrete_features, len(names), by_default=False)
        try:
            self.selection_ = select(
                X,
                y,
                most=self.max_features,
                columns=True,
                categorical=is_discrete.tolist(),
                rng=self.random_state,
                n_jobs=effective_n_jobs(self.n_jobs),
            )
        except ValueError as error:
            # In a pipeline, the caller may never have seen this X.
            raise ValueError(f"{error} (n_samples={X.shape[0]}, n_features={len(names)})") from None
        selected = set(self.selection_.columns)
        self.support_ = np.array([name in selected for name in names])
        return self

    def _get_support_mask(self) -> NDArray[np.bool]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _scores(
    X: Any, y: ArrayLike, has_classes: bool, discrete: Discrete, random_state: Rng, n_jobs: int | None
) -> NDArray[np.float64]:
    X, target = check_X_y(X, y, "csc", ensure_all_finite="allow-nan", y_numeric=not has_classes)
    rows, width = X.shape
    is_discrete = _mask(discrete, width, by_default=hasattr(X, "toarray"))
    scores = np.zeros(width)
    if (target == target[0]).all():
        return scores
    step = min(max(_BLOCK_VALUES // rows, 1), _core.MAX_COLUMNS)
    rng = seed(random_state)
    for start in range(0, width, step):
        block = slice(start, start + step)
        # The target comes after the features.
        are_labels = np.append(is_discrete[block], has_classes)
        kinds = {"categorical": are_labels.tolist(), "continuous": (~are_labels).tolist()}
        ranking = rank(X[:, block], target, rng=rng, n_jobs=effective_n_jobs(n_jobs), progress=False, **kinds)
        scores[block][np.array(ranking.columns, np.intp)] = ranking.values.clip(min=0)
    return scores


def _mask(discrete: Discrete, width: int, by_default: bool) -> NDArray[np.bool]:
    if isinstance(discrete, str) and discrete != "auto":
        raise ValueError(f'discrete_features must be "auto", a bool, a mask or indices; it is {discrete!r}')
    if isinstance(discrete, str | bool | np.bool):
        return np.full(width, by_default if isinstance(discrete, str) else discrete)
    mask = np.zeros(width, np.bool)
    listed = np.asarray(discrete)
    try:
        mask[listed if listed.size else []] = True
    except IndexError as error:
        raise ValueError(f"discrete_features does not fit the {width} features: {error}") from error
    return mask

"""A conditional independence test for tigramite's PCMCI and its relatives. It does not import tigramite."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._estimates import Estimate
from ._information import mutual_information
from ._options import Rng, seed

__all__ = ["InformationTest"]

type Nodes = Sequence[tuple[int, int]]
"""Variables, each with a lag that is 0 or negative."""


class InformationTest:
    """Tests X ⊥ Y | Z by `nnfunc.mutual_information`, and gives that information as the strength of a link.

    It finds dependence of any shape, and allows for autocorrelation. It takes missing values, masks, several data sets
    and discrete variables from tigramite's data frame.

    Parameters
    ----------
    permutations : int
        The least p-value is 1 / (`permutations` + 1), so a correction for many links needs more than the default.
    confidence : float, optional
        A level such as 0.95 fills PCMCI's `conf_matrix`.
    mask_type : str, optional
        As for tigramite's own tests.
    rng, n_jobs
        See `nnfunc.Options`.

    Examples
    --------
    >>> from tigramite.data_processing import DataFrame
    >>> from tigramite.pcmci import PCMCI
    >>> pcmci = PCMCI(DataFrame(np.c_[cause, effect][:500]), InformationTest())
    >>> str(pcmci.run_pcmci(tau_min=1, tau_max=2, pc_alpha=0.05)["graph"][0, 1, 2])
    '-->'
    """

    # What PCMCI asks of a test.
    measure = "nnfunc"
    significance = "shuffle_test"
    two_sided = False
    recycle_residuals = False

    def __init__(
        self,
        permutations: int = 199,
        *,
        confidence: float | None = None,
        mask_type: str | None = None,
        rng: Rng = None,
        n_jobs: int | None = None,
    ) -> None:
        self.permutations = permutations
        self.confidence = confidence
        self.mask_type = mask_type
        self.rng = seed(rng)
        self.n_jobs = n_jobs
        self.set_dataframe(None)

    def set_dataframe(self, dataframe: Any) -> None:
        """Takes tigramite's data frame. PCMCI calls this."""
        self.dataframe = dataframe
        # PCMCI asks many questions twice.
        self._known: dict[object, Estimate | None] = {}

    def run_test(
        self,
        X: Nodes,
        Y: Nodes,
        Z: Nodes | None = None,
        tau_max: int = 0,
        cut_off: str = "2xtau_max",
        alpha_or_thres: float | None = None,
    ) -> tuple[float, float] | tuple[float, float, bool]:
        """The information and its p-value; and with a level `alpha_or_thres`, whether X and Y are dependent."""
        found = self._estimate(X, Y, Z, tau_max, cut_off)
        value, pvalue = (0.0, 1.0) if found is None else (found.value, found.pvalue or 1.0)
        return (value, pvalue) if alpha_or_thres is None else (value, pvalue, pvalue <= alpha_or_thres)

    def get_measure(self, X: Nodes, Y: Nodes, Z: Nodes | None = None, tau_max: int = 0) -> float:
        """The information alone, in nats."""
        return self.run_test(X, Y, Z, tau_max)[0]

    def get_confidence(
        self, X: Nodes, Y: Nodes, Z: Nodes | None = None, tau_max: int = 0
    ) -> tuple[float, float] | None:
        """Its interval, if a level of `confidence` was given."""
        if self.confidence is None:
            return None
        found = self._estimate(X, Y, Z, tau_max, "2xtau_max")
        return (0.0, 0.0) if found is None else found.confidence_interval(self.confidence)

    def get_model_selection_criterion(self, j: int, parents: Nodes, tau_max: int = 0) -> float:
        """PCMCI asks for this if it is to choose `pc_alpha` by itself."""
        raise ValueError("this test has no criterion by which to choose pc_alpha; give one number, such as 0.05")

    def _estimate(self, X: Nodes, Y: Nodes, Z: Nodes | None, tau_max: int, cut_off: str) -> Estimate | None:
        """None if X or Y has nothing beyond Z."""
        question = (tuple(X), tuple(Y), frozenset(Z or ()), tau_max, cut_off)
        if question not in self._known:
            array, sides, types = self.dataframe.construct_array(
                list(X), list(Y), sorted(set(Z or ())), tau_max, mask_type=self.mask_type, cut_off=cut_off
            )
            self._known[question] = self._of_array(array, sides, types)
        return self._known[question]

    def _of_array(self, array: NDArray[Any], sides: NDArray[Any], types: NDArray[Any] | None) -> Estimate | None:
        """Each row of the `array` is a variable, and they come in the order of their `sides`."""
        x, y, given = (array[sides == side].T for side in range(3))
        if not (x.shape[1] and y.shape[1]):
            return None
        return mutual_information(
            x,
            y,
            given=given,
            permutations=self.permutations,
            categorical=None if types is None else np.all(types == 1, axis=1).tolist(),
            rng=self.rng,
            n_jobs=self.n_jobs,
            progress=False,
        )

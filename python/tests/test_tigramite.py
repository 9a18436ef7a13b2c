import numpy as np
import pytest
from tigramite.data_processing import DataFrame
from tigramite.pcmci import PCMCI

from nnfunc.tigramite import InformationTest

# Cause, effect and lag. A correlation cannot see the link from 0 to 1.
LINKS = {(0, 0, 1), (1, 1, 1), (2, 2, 1), (0, 1, 1), (1, 2, 2)}


@pytest.fixture
def series(rng):
    values = rng.normal(size=(1000, 3))
    for step in range(2, len(values)):
        values[step] += 0.5 * values[step - 1]
        values[step, 1] += 0.6 * values[step - 1, 0] ** 2
        values[step, 2] += 0.5 * values[step - 2, 1]
    return values


@pytest.mark.parametrize("method", ["run_pcmci", "run_pcmciplus"])
def test_pcmci_recovers_a_known_graph(series, method):
    pcmci = PCMCI(DataFrame(series), InformationTest(999))
    found = getattr(pcmci, method)(tau_max=2, pc_alpha=0.01)
    # Of about 16 absent links, one reaches this level by chance in one run of thirty.
    assert set(map(tuple, np.argwhere(found["p_matrix"] <= 0.002).tolist())) == LINKS


def test_intervals_missing_values_masks_and_discrete_variables(rng):
    labels = rng.integers(0, 2, 1500)
    values = np.c_[labels, np.roll(labels, 1) + 0.01 * rng.normal(size=1500)]
    values[::50, 1] = 999
    mask = np.zeros(values.shape, bool)
    mask[1000:, 1] = True
    values[1000:, 1] = rng.normal(size=500)
    frame = DataFrame(values, mask=mask, missing_flag=999, data_type=np.tile([1, 0], (1500, 1)))
    found = PCMCI(frame, InformationTest(confidence=0.99, mask_type="y")).run_pcmci(tau_min=1, tau_max=1, pc_alpha=0.01)
    low, high = found["conf_matrix"][0, 1, 1]
    assert 0.6 < low <= found["val_matrix"][0, 1, 1] <= high < 0.72

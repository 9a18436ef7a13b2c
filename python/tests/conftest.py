import matplotlib
import numpy as np
import pandas as pd
import pytest

matplotlib.use("Agg")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def pair(rng):
    """Normal samples in two dimensions, with a KL divergence of ¼."""
    return rng.normal(size=(1000, 2)), rng.normal(0.5, 1, (800, 2))


@pytest.fixture
def patients(rng):
    """Only `dose` and `site` tell of `cured`."""
    rows = 1500
    dose, site = rng.random(rows), rng.choice(["Oslo", "Lima", "Pune"], rows)
    return pd.DataFrame(
        {
            "age": rng.normal(50, 10, rows),
            "dose": dose,
            "site": site,
            "cured": rng.random(rows) < 0.7 * dose + 0.3 * (site == "Lima"),
        }
    )

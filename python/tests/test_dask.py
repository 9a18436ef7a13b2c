"""On Dask's distributed scheduler, with two worker processes on loopback."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import nnfunc
import nnfunc.dask


@pytest.fixture(scope="module", autouse=True)
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        yield


def on_disk(frame, folder):
    dd.from_pandas(frame, npartitions=3).to_parquet(folder)
    return dd.read_parquet(folder)


def test_rank_over_a_wide_parquet_data_set(rng, tmp_path):
    frame = pd.DataFrame(rng.normal(size=(2000, 300))).add_prefix("f")
    frame["ward"] = rng.integers(0, 30, 2000)
    frame["y"] = frame.f17 + np.abs(frame.f250) + frame.ward % 2 + rng.normal(size=2000)
    frame["id"] = np.arange(2000)
    options = {"categorical": "ward", "exclude": ["f0"]}
    found = nnfunc.dask.rank(on_disk(frame, tmp_path), "y", columns_per_task=60, **options).compute()
    local = nnfunc.rank(frame, "y", **options)
    assert found.columns[:3] == local.columns[:3] and set(found.columns[:3]) == {"f17", "f250", "ward"}
    assert found.unscored == {"id": "an identifier"}
    ours, theirs = (ranking.to_pandas().set_index("column").loc[local.columns] for ranking in (found, local))
    assert (abs(ours.value - theirs.value) <= theirs.standard_error).all()
    assert ours.q_value.iloc[3:].min() > 0.01


def test_a_task_reads_only_its_own_columns(patients, tmp_path):
    table = on_disk(patients, tmp_path)
    job = nnfunc.dask.rank(table, "cured", columns=["dose"])
    # Overwrites the pages of another column, which a reader of whole files would trip over.
    for file in tmp_path.glob("*.parquet"):
        with file.open("r+b") as data:
            data.seek(4)
            data.write(b"\xff" * 500)
    with pytest.raises(OSError):
        pd.read_parquet(tmp_path)
    assert job.compute().columns == ["dose"]


def test_drift_for_each_group(patients, tmp_path):
    before, after = patients[:750], patients[750:].copy()
    after.loc[after.site == "Lima", "age"] += 10
    after.loc[after.index[:30], "site"] = "Kyiv"
    found = nnfunc.dask.drift_by(on_disk(before, tmp_path / "x"), on_disk(after, tmp_path / "y"), "site").compute()
    assert "only in y" in str(found.pop("Kyiv"))
    assert {site: drift.pvalue < 0.001 for site, drift in found.items()} == {"Oslo": False, "Lima": True, "Pune": False}
    for site, drift in found.items():
        assert drift == nnfunc.drift(*(frame[frame.site == site].drop(columns="site") for frame in (before, after)))

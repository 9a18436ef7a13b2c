"""The same data give the same result in any container, and bad data a message that names the place."""

import datetime
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import nnfunc


def unaligned(array):
    records = np.zeros(len(array), [("pad", "i1"), ("values", "f8", array.shape[1])])
    records["values"] = array
    return records["values"]


LAYOUTS = {
    "list": np.ndarray.tolist,
    "tuples": lambda array: tuple(map(tuple, array)),
    "Fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array[::-1], 2, axis=1)[::-1, ::2],
    "unaligned": unaligned,
    "masked": np.ma.masked_array,
    "sparse": sparse.csr_array,
    "decimals": lambda array: [[Decimal(value) for value in row] for row in array],
    "structured": lambda array: np.rec.fromarrays(array.T),
    "dictionary": lambda array: {"a": array[:, 0], "b": list(array[:, 1])},
    "pandas": pd.DataFrame,
    "nullable": lambda array: pd.DataFrame(array).astype("Int64"),
    "pandas on Arrow": lambda array: pd.DataFrame(array).astype("double[pyarrow]"),
    "pandas of lists": lambda array: pd.DataFrame({"embedding": list(array)}),
    "polars": pl.DataFrame,
    "polars of lists": pl.Series,
    "polars Int128": lambda array: pl.DataFrame(array).cast(pl.Int128),
    "Arrow": lambda array: pa.table(pd.DataFrame(array, index=np.arange(len(array))[::-1] ** 2)),
    "Arrow in chunks": lambda array: pa.Table.from_batches(
        pa.table({"a": array[:, 0], "b": array[:, 1]}).to_batches(77)
    ),
    **{
        str(dtype): lambda array, dtype=dtype: array.astype(dtype)
        for dtype in ["f2", "f4", "g", ">f8", "i2", ">i4", "u8", "O"]
    },
}

FRAMES = {
    "objects": lambda frame: frame.astype(object),
    "categories": lambda frame: frame.astype({"site": "category", "cured": "boolean", "age": "Float64"}),
    "pandas on Arrow": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_pandas,
    "polars categories": lambda frame: pl.from_pandas(frame).cast({"site": pl.Categorical}),
    "Arrow": pa.table,
    "dictionary": lambda frame: frame.to_dict("list"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_type_and_layout_gives_the_same_bits(rng, layout):
    # Every type holds these exactly.
    x = np.round(1000 + 200 * rng.normal(size=(300, 2)))
    before = x.copy()
    assert nnfunc.entropy(LAYOUTS[layout](x)).value == nnfunc.entropy(x).value
    assert (x == before).all()


@pytest.mark.parametrize("kind", FRAMES)
def test_names_categories_nulls_and_dates_are_the_same_in_any_table(rng, patients, kind):
    patients["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, len(patients)), "D")
    patients.loc[::9, ["age", "site", "day"]] = None
    found, expected = (nnfunc.rank(frame, "cured") for frame in (FRAMES[kind](patients), patients))
    assert found.columns == expected.columns and found.columns[:2] == ["dose", "site"]
    assert found.values == pytest.approx(expected.values, abs=1e-12)


def test_dates_of_any_kind_are_seconds(rng):
    days = rng.integers(0, 20_000, 400)
    dates = days.astype("datetime64[D]")
    expected = nnfunc.entropy(86_400.0 * days).value
    in_zone = pd.Series(dates).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    spans = [datetime.timedelta(int(day)) for day in days]
    for kind in [
        dates,
        dates.tolist(),
        in_zone,
        list(in_zone),
        pd.Series(dates).dt.to_period("D"),
        pl.Series(dates),
        spans,
    ]:
        assert nnfunc.entropy(kind).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "container", [np.array, list, pl.Series, pa.array, lambda codes: pd.Series(codes, dtype="Int64")]
)
def test_codes_too_large_for_floats_stay_distinct(rng, container):
    codes = container((2**60 + rng.integers(0, 4, 2000)).tolist())
    assert nnfunc.entropy(codes, categorical=True).value == pytest.approx(np.log(4), abs=0.01)


def test_two_frames_are_matched_by_name_and_two_series_are_not(pair):
    x, y = (pd.DataFrame(sample, columns=["a", "b"]) for sample in pair)
    assert nnfunc.kl(x, pl.from_pandas(y[["b", "a"]])).value == nnfunc.kl(*pair).value
    assert nnfunc.kl(x.a, y.b).value == nnfunc.kl(pair[0][:, 0], pair[1][:, 1]).value
    with pytest.raises(ValueError, match=r"\(b\) has no partner"):
        nnfunc.kl(x, y.rename(columns={"b": "c"}))


def test_a_frame_uses_its_text_and_leaves_out_row_numbers_and_dates(patients):
    expected = nnfunc.entropy(patients)
    assert expected.dimension == 4
    assert nnfunc.entropy(patients.reset_index()).value == expected.value
    with pytest.warns(nnfunc.DataWarning, match=r"\(day\) of x holds dates"):
        assert nnfunc.entropy(patients.assign(day=pd.date_range("2020", periods=len(patients)))).value == expected.value


def test_a_wide_frame_of_several_types_keeps_its_order(rng):
    x = rng.integers(0, 2, size=(100, 5000))
    frame = pd.DataFrame(x).astype({1: "f4", 2: bool, 3: "Int64", 4400: float})
    for column in [1, 2, 3, 4400, 4999]:
        assert nnfunc.rank(frame, x[:, column], columns=[0, 1, 2, 3, 4, 4400, 4999]).columns[0] == column


def test_an_array_is_used_whole(rng):
    assert nnfunc.entropy(np.c_[np.arange(300), rng.normal(size=300)]).dimension == 2


def test_missing_values_follow_the_policy(pair):
    x, y = pair
    expected = nnfunc.kl(x[1:], y).value
    gappy = x.copy()
    gappy[0, 1] = np.nan
    for kind in [gappy, np.ma.masked_array(x, np.isnan(gappy)), [[x[0, 0], None], *x[1:].tolist()]]:
        with pytest.warns(nnfunc.DataWarning, match="1 of the 1000 rows of x") as caught:
            assert nnfunc.kl(kind, y).value == expected
        assert caught[0].filename == __file__
    assert "1 of the 1000 rows" in nnfunc.kl(gappy, y, nan_policy="omit").notes[0]
    with pytest.raises(ValueError, match=r"\(index 1\) is missing or NaN in row 1"):
        nnfunc.kl(gappy, y, nan_policy="raise")


def test_columns_keep_the_callers_labels(patients):
    numbers = patients[["age", "dose"]].to_numpy()
    assert nnfunc.rank(numbers, patients.cured).columns == [1, 0]
    assert nnfunc.drift(numbers[:700], numbers[700:] + [0, 1]).columns == [1, 0]
    assert nnfunc.rank(patients.set_axis([7, ("dose", "mg"), "", 0], axis=1), 0).columns == [("dose", "mg"), "", 7]
    assert nnfunc.rank(pd.concat({"trial": patients}, axis=1), ("trial", "cured")).columns[0] == ("trial", "dose")
    assert nnfunc.rank(patients.rename(columns={"dose": "e\u0301"}), "cured").columns[0] == "e\u0301"


def test_a_bad_column_does_not_stop_the_others(patients):
    frame = patients.assign(id=range(len(patients)), same=1.0, mixed=["n/a", *patients.age[1:]])
    found = nnfunc.rank(frame, "cured")
    assert found.columns[0] == "dose"
    assert (found.unscored["id"], found.unscored["same"]) == ("an identifier", "constant")
    assert "'n/a' at index 0" in found.unscored["mixed"]
    odd = pl.from_pandas(patients).with_columns(nothing=None, bytes=pl.col("site").cast(pl.Binary))
    assert list(nnfunc.rank(odd, "cured").unscored) == ["nothing", "bytes"]


X = np.random.default_rng(0).normal(size=(100, 2))
FRAME = pd.DataFrame(X, columns=["width", "depth"])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: nnfunc.entropy(FRAME.assign(depth=[np.inf, *X[1:, 1]])), ValueError, r"\(depth\) is inf in row 1"),
        (lambda: nnfunc.entropy(FRAME.assign(depth=1.0)), ValueError, "column depth is constant"),
        (lambda: nnfunc.entropy(FRAME.assign(depth=[*X[1:, 1], "?"])), ValueError, r"\(depth\).*'\?' at index 99"),
        (lambda: nnfunc.entropy([[1.5, 2.5]] * 20 + [[0.5, "a"]]), ValueError, r"\(index 1\).*'a' at index 20"),
        (lambda: nnfunc.entropy(FRAME.assign(depth=1j)), ValueError, r"\(depth\).*1j at index 0"),
        (lambda: nnfunc.entropy(X * 1j), TypeError, "x holds complex"),
        (lambda: nnfunc.entropy([10**400] * 20), ValueError, "is inf in row 1"),
        (lambda: nnfunc.entropy(FRAME, columns="widht"), ValueError, "did you mean `width`"),
        (lambda: nnfunc.entropy(X, exclude=[2]), ValueError, "exclude: there is no column 2"),
        (lambda: nnfunc.entropy({"a": [1.0, 2.0], "b": [1.0]}), ValueError, r"\(b\) has 1 rows"),
        (lambda: nnfunc.entropy([[1, 2], [3]]), ValueError, "rows of x differ in length"),
        (lambda: nnfunc.entropy([]), ValueError, "x has no rows"),
        (lambda: nnfunc.entropy(X.T), ValueError, "transposed"),
        (lambda: nnfunc.entropy(np.zeros((3, 100_000))), ValueError, "transposed"),
        (lambda: nnfunc.entropy(np.broadcast_to(0.0, (10**9, 10))), ValueError, "beyond the limits"),
        (lambda: nnfunc.entropy(np.zeros((20, 2, 2))), ValueError, r"shape \(20, 2, 2\)"),
        (lambda: nnfunc.entropy("data.csv"), TypeError, "read the file first"),
        (lambda: nnfunc.entropy(pl.LazyFrame(X)), TypeError, "not LazyFrame"),
        (lambda: nnfunc.entropy(X, weights=[1, 2]), ValueError, "100 rows, but 2 weights"),
        (lambda: nnfunc.entropy(X, weights=X[:, 0]), ValueError, "negative weight"),
        (lambda: nnfunc.entropy(X, clusters=[None] * 100), ValueError, r"clusters\[0\] is missing"),
        (lambda: nnfunc.entropy(X, order=-1), ValueError, "order = -1"),
        (lambda: nnfunc.entropy(X, seed=1), TypeError, "did you mean 'rng'"),
        (lambda: nnfunc.entropy(X, n_jobs=0), ValueError, "n_jobs"),
        (lambda: nnfunc.entropy(X, method="naive", k=-3), ValueError, "k must be at least 0"),
        (lambda: nnfunc.entropy(X).confidence_interval(95), ValueError, "level"),
        (lambda: nnfunc.entropy(X).contributions, ValueError, "contributions=True"),
        (lambda: nnfunc.kl(X), TypeError, "a second sample y, or ln_g"),
        (lambda: nnfunc.kl(X, X[:, 0]), ValueError, "X has 2 columns but Y has 1"),
        (lambda: nnfunc.kl(X, X + 1, clusters=range(100)), TypeError, "must be a pair"),
        (lambda: nnfunc.mutual_information(X, X[1:]), ValueError, "y has 99 rows"),
        (lambda: nnfunc.mutual_information(X[:, 0], X[:, 1], k=3), TypeError, "'k' does not apply"),
        (lambda: nnfunc.transfer_entropy(X[:, 0], X[:, 1], lag=range(1, 10**12)), ValueError, "at most 10,000 lags"),
        (lambda: nnfunc.rank(FRAME, "height"), ValueError, 'no column "height"'),
        (lambda: nnfunc.Functional("(u / v).ln().sqrt()"), ValueError, "outside the class"),
        (lambda: nnfunc.Functional("u.powf(a)", a=np.nan), ValueError, "`a` is NaN"),
        (lambda: nnfunc.Functional("u / v", v=2), ValueError, "`v` is a density"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of the peak is Linux's")
@pytest.mark.parametrize("data", ["array", "array.astype('f4')", "pandas.DataFrame(array)", "polars.DataFrame(array)"])
def test_data_are_copied_once(data):
    script = f"""
import numpy, pandas, polars
from nnfunc._columns import read
def peak(): return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
array = numpy.ones((1_000_000, 20))
data = {data}
open("/proc/self/clear_refs", "w").write("5")
before = peak()
copy = read(data, "x", 1)
print((peak() - before) * 1024 / array.nbytes)
"""
    copies = float(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert 0.5 < copies < 1.25


def test_a_side_goes_by_the_name_of_its_argument(patients):
    ward = (patients.dose * 40).astype(int).rename("ward")
    expected = nnfunc.mutual_information(patients.age, ward.astype("category")).value
    for y, name in [(ward, "y"), (ward, "ward"), (ward.to_numpy(), "y"), (ward.to_frame(), -1)]:
        assert nnfunc.mutual_information(patients.age, y, categorical=name).value == expected
    assert nnfunc.mutual_information(patients.age, ward).value != expected

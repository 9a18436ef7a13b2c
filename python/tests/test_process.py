"""The package among other threads, signals and processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nnfunc
from nnfunc import _progress

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs fork or /proc")

# What should happen at once has so many seconds, after which it is taken to hang.
TIMEOUT = 60


class Stop(Exception):
    pass


def endless(**options):
    """It would take hours."""
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    nnfunc.test_equal(x, y, permutations=1_000_000, **options)


def threads():
    return set(os.listdir("/proc/self/task"))


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@on_linux
def test_ctrl_c_ends_the_call_and_its_threads(pair):
    def press():
        os.kill(os.getpid(), signal.SIGINT)

    expected = nnfunc.kl(*pair)
    before = threads()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, press).start()
            endless(n_jobs=4, progress=False)
    finally:
        signal.signal(signal.SIGINT, handler)
    wait_until(lambda: threads() <= before)
    assert nnfunc.kl(*pair) == expected


@on_linux
def test_threads_end_when_a_million_pieces_of_work_are_left():
    def look(share):
        if share > 0:
            raise Stop

    before = threads()
    with pytest.raises(Stop):
        endless(n_jobs=4, progress=look)
    wait_until(lambda: threads() <= before)


@on_linux
@pytest.mark.parametrize("n_jobs", [5, 7])
def test_n_jobs_is_the_number_of_threads(n_jobs):
    before = threads()

    def look(_):
        assert len(threads() - before) == n_jobs
        raise Stop

    with pytest.raises(Stop):
        endless(n_jobs=n_jobs, progress=look)


def test_other_threads_run_and_estimate_meanwhile(pair):
    has_begun, is_over = threading.Event(), threading.Event()

    def look(_):
        has_begun.set()
        if is_over.is_set():
            raise Stop

    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(endless, n_jobs=1, progress=look)
        assert has_begun.wait(TIMEOUT)
        found = nnfunc.kl(*pair, n_jobs=1)
        is_over.set()
        assert isinstance(long.exception(TIMEOUT), Stop)
    assert found == nnfunc.kl(*pair)


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_after_use_does_not_hang(pair):
    expected = nnfunc.kl(*pair)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap_async(nnfunc.kl, [pair] * 3).get(TIMEOUT) == [expected] * 3


def test_progress_rises_to_one():
    shares = []

    def look(share):
        shares.append(share)
        if len(set(shares)) == 3:
            raise Stop

    with pytest.raises(Stop):
        endless(progress=look)
    assert 0 <= shares[0] < shares[-1] < 1
    shares = []
    nnfunc.entropy(np.random.default_rng(0).random(100), progress=shares.append)
    assert shares[-1] == 1


def test_the_bar_is_for_long_work_with_a_viewer_and_leaves_no_trace(capsys, monkeypatch):
    with _progress.watching(None) as show:
        assert show is None
    with _progress.watching(True) as show:
        show(0.25)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with _progress.watching(None) as show:
        show(0.5)
    _, bar, blank, rest = capsys.readouterr().err.split("\r")
    assert "50%" in bar and blank == " " * len(bar) and rest == ""


def test_only_numpy_is_imported():
    script = "import sys, nnfunc; print(nnfunc.entropy([x * x % 101 for x in range(50)]), *sys.modules, sep='\\n')"
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True).stdout.split(
        "\n"
    )
    assert "numpy" in lines and not {"pandas", "polars", "pyarrow", "matplotlib", "scipy", "sklearn"} & set(lines)


def test_the_command_keeps_its_exit_codes():
    done = subprocess.run([sys.executable, "-m", "nnfunc", "kl"], capture_output=True, check=False, text=True)
    assert done.returncode == 2 and "Usage: nnfunc kl" in done.stderr

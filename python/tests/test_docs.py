"""The examples in the docstrings run."""

import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import nnfunc

MODULES = [importlib.import_module(found.name) for found in pkgutil.iter_modules(nnfunc.__path__, "nnfunc.")]
EXAMPLES = [test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples]


def run(test, names):
    test.globs.update(names)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0
    return test.globs


@pytest.fixture(scope="module")
def data():
    """What the package's own docstring makes."""
    test = doctest.DocTestParser().get_doctest(nnfunc.__doc__, {}, "nnfunc", None, 0)
    return run(test, {"np": np, "nnfunc": nnfunc})


@pytest.mark.parametrize("test", EXAMPLES, ids=lambda test: test.name)
def test_a_docstring(test, data):
    run(test, data)


def test_every_function_has_an_example():
    functions = [name for name in nnfunc.__all__ if name.islower()]
    assert len(functions) > 25
    assert [name for name in functions if ">>>" not in getattr(nnfunc, name).__doc__] == []

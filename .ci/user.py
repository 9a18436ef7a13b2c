"""A newcomer's first program. It leaves its samples for the command."""

from importlib.resources import files

import numpy as np

import nnfunc

rng = np.random.default_rng(0)
x, y = rng.uniform(0, 1, 2000), rng.uniform(0, 2, 2000)
for estimate in (nnfunc.kl(x, y), nnfunc.Functional("(u / v).ln()").estimate(x, y)):
    print(estimate)
    assert abs(estimate.value - np.log(2)) < 0.1
assert all((files(nnfunc) / name).is_file() for name in ("py.typed", "_core.pyi"))
np.save("x.npy", x)
np.save("y.npy", y)

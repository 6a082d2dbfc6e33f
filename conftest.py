"""Set-up shared by the tests and the docstrings' examples."""

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(autouse=True)
def unseed():
    """SciPy's own tests seed NumPy's global state, which makes SciPy 2.0 warn in later ones."""
    np.random.set_bit_generator(np.random.MT19937())  # noqa: NPY002

"""The plot of a tree copula."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import scipy_circular as sc
from scipy_circular import plot

from .torus.test_tree import random_tree


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def test_edges_join_their_stations_in_the_style_of_their_sign():
    pairs = [sc.wehrly_johnson_copula(sc.circcauchy(xi)) for xi in (0.9, 0.3)]
    law = sc.torus_joint(sc.tree_copula([(0, 1), (1, 2)], pairs), [sc.vonmises(1)] * 3, [1, 1, -1])
    places = np.array([[0, 0], [3, 1], [5, 4]])
    ax = plot.tree(law, positions=places)
    together, opposite = ax.collections[:2]
    assert_array_equal(together.get_segments(), [places[:2]])
    assert_array_equal(opposite.get_segments(), [places[1:]])
    assert together.get_linewidth() > opposite.get_linewidth()
    assert [text.get_text() for text in ax.texts] == ["0.90", "0.30", "0", "1", "2"]


def test_an_estimate_of_many_angles_draws_its_tree_with_names():
    table = pd.DataFrame(random_tree(9, 1).rvs(200, random_state=1), columns=list("abcdefghi"))
    ax = sc.estimate(sc.tree_copula, table).plot()
    assert [text.get_text() for text in ax.texts[8:]] == list(table)
    assert len(np.unique(ax.collections[-1].get_offsets(), axis=0)) == 9


def test_other_laws_have_no_tree():
    with pytest.raises(TypeError, match="tree_copula"):
        plot.tree(sc.trivariate_copula(-2, -1, 0.5))

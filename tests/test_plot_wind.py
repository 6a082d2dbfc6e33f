"""The wind rose's petals, against counts and probabilities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scipy_circular as sc
from scipy_circular import plot

WIND = sc.abe_ley.on(0, 360)(240, 1.0, 0.3, 2.0, 6.0)
WINDY = WIND.rvs(450, random_state=1)
RECORD = np.vstack([WINDY, [[0.0, 0.0], [np.nan, 0.0]] * 25])


def petals(ax):
    return np.array([[bar.get_height() for bar in band] for band in ax.containers])


@pytest.mark.parametrize("energy", [False, True])
def test_petals_are_shares_and_calms_stand_at_the_centre(energy):
    ax = plot.wind_rose(RECORD, WIND, bands=[4, 8], bins=4, energy=energy)
    sizes, edges = WINDY[:, 1] ** (3 * energy), [[0, 4, 8, 99], np.arange(0, 361, 90)]
    seen = np.histogram2d(WINDY[:, 1], (WINDY[:, 0] + 45) % 360, edges, weights=sizes)[0]
    total = 1.0 if energy else 0.9
    assert_allclose(petals(ax)[:3], total * seen / seen.sum(), atol=1e-12)
    assert_allclose(petals(ax)[3:].sum(), total)
    if not energy:
        assert_allclose(petals(ax)[4, 0], 0.9 * WIND.prob([315, 4], [45, 8]))
    assert [text.get_text() for text in ax.texts] == ["calm\n10%"]


def test_a_rounded_row_is_spread_over_its_cell():
    ax = plot.wind_rose([[45, 4]], high=360, bins=4, bands=[4], resolution=(10, 0))
    assert_allclose(petals(ax), [[0, 0, 0, 0], [0.5, 0.5, 0, 0]], atol=1e-9)


def test_it_is_an_estimates_plot_and_no_other_draws_calms():
    fit = sc.estimate(sc.abe_ley.on(0, 360), RECORD)
    assert fit.plot(kind="wind_rose").texts[0].get_text() == "calm\n10%"
    assert fit.plot().collections[0].get_offsets()[:, 1].min() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bands": [4, 2]}, "rising speeds"),
        ({"dist": sc.vonmises(1)}, "a direction and then a speed"),
        ({"dist": WIND.on(0, 24)}, "different units"),
        ({"x": WINDY * [1, -1]}, "holds speeds"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        plot.wind_rose(**{"x": RECORD, "high": 360} | options)

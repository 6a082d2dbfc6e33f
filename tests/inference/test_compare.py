import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scipy_circular as sc

FAMILIES = [sc.wrapnorm, sc.circuniform, sc.vonmises, sc.circcauchy]


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_ranking_and_weights(criterion):
    x = sc.circcauchy.rvs(0.6, loc=3, size=80, random_state=0)
    ranking = sc.compare(x, FAMILIES, criterion=criterion)
    table = pd.DataFrame(list(ranking)).set_index("name")
    cost = 2 if criterion == "aic" else np.log(80)
    scores = np.array([cost * 2 * f.numargs + 2 * f.nnlf(f.fit(x), x) for f in FAMILIES])
    relative = np.exp(-(scores - scores.min()) / 2)
    assert table[criterion].is_monotonic_increasing
    assert_allclose(table.weight[[f.name for f in FAMILIES]], relative / relative.sum())
    assert ranking.best is ranking["circcauchy"].estimate


def test_a_family_that_cannot_be_fitted_is_listed():
    ranking = sc.compare([1, 1, 1, 2, 3], FAMILIES, resolution=0)
    assert (len(ranking), list(ranking.failures)) == (3, ["circcauchy"])
    assert "half the weight" in repr(ranking)
    assert "half the weight" in ranking._repr_html_()
    with pytest.raises(stats.FitError, match="identical"):
        _ = sc.compare([1, 1, 1], [sc.vonmises]).best


def test_a_table_of_nan_says_why():
    ranking = sc.compare([1, 2, np.nan, 3], FAMILIES, nan_policy="propagate")
    for table in ranking, ranking.best:
        assert repr(table).count("nan_policy='omit'") == 1


def test_names_and_options():
    x = sc.vonmises.rvs(3.0, size=50, random_state=1)
    ranking = sc.compare(x, [sc.vonmises, (sc.vonmises, {"floc": 0})])
    assert {row.name: row.n_params for row in ranking} == {"vonmises": 2, "vonmises(floc=0)": 1}
    assert "&lt;b&gt;" in sc.compare(x, {"<b>": sc.vonmises})._repr_html_()


def test_mistakes_are_errors_and_not_rows():
    with pytest.raises(ValueError, match="data's unit"):
        sc.compare([1, 2, 4], [sc.vonmises, sc.wrapnorm.on(0, 24)])
    with pytest.raises(ValueError, match="nan_policy"):
        sc.compare([1, 2, 4, np.nan], FAMILIES)
    with pytest.raises(ValueError, match="law of one angle"):
        sc.compare(np.ones((9, 2)), [sc.vonmises, sc.kato_pewsey])
    with pytest.raises(ValueError, match="at least one family"):
        sc.compare([1, 2, 4], [])


def test_real_wind(real_data):
    ranking = sc.compare(real_data("col_de_la_roa_wind"), FAMILIES)
    expected = [-381.786538, -417.068999, -435.732506, -310 * np.log(2 * np.pi)]
    assert_allclose([row.loglik for row in ranking], expected, atol=1e-5)

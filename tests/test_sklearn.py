"""The estimators follow scikit-learn's conventions."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import scipy_circular as sc
from scipy_circular.sklearn import CircularMixture, CircularRegressor, Harmonics

TOO_FEW = {"check_regressors_no_decision_function": "10 rows cannot give 10 parameters"}


# Some of their targets are no angles, and rightly get a warning.
@pytest.mark.filterwarnings("ignore:.*look like degrees")
# One check builds a sparse matrix itself, which the newest SciPy deprecates.
@pytest.mark.filterwarnings(r"ignore:\w+_matrix is being replaced:DeprecationWarning")
@parametrize_with_checks(
    [Harmonics(), CircularRegressor(), CircularMixture(1)], expected_failed_checks=lambda _: TOO_FEW
)
def test_conventions(estimator, check):
    check(estimator)


def test_a_search_finds_the_second_harmonic_and_the_second_mode():
    hour = np.random.default_rng(0).uniform(0, 24, (200, 1))
    y = sc.vonmises.on(0, 360).rvs(8, loc=30 * hour[:, 0], random_state=1)
    pipeline = make_pipeline(Harmonics(high=24), CircularRegressor(high=360))
    assert GridSearchCV(pipeline, {"harmonics__order": [1, 2]}, cv=2).fit(hour, y).best_score_ > 0.9
    x = sc.mixture([sc.vonmises(9, 0), sc.vonmises(9, 3)]).rvs(200, random_state=1)[:, None]
    search = GridSearchCV(CircularMixture(), {"n_components": [1, 2]}, cv=2).fit(x)
    assert search.predict_proba(x).shape == (200, 2)

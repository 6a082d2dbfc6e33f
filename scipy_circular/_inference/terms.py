"""A test for each term of a regression."""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from .._core.elementwise import NAN, Real
from .._core.records import SignificanceResult
from .._models.regression.cases import Cases
from .._models.regression.covariates import column_names, harmonics
from .._models.regression.specification import RegressionSpecification
from .model import Model


def term_tests(model: Model) -> dict[str, SignificanceResult]:
    specification, cases = model.specification, model.data
    assert isinstance(specification, RegressionSpecification)
    assert isinstance(cases, Cases)
    owners = np.array([term for term, _ in column_names(specification.terms)])
    if specification.link == "mobius":
        # With no dependence the map's parameters are not identified, but the vector link's are.
        waves = harmonics(cases.design, high=cases.periods[0])
        plain = RegressionSpecification(specification.family, X=waves)
        rows = plain.arranged(replace(cases, half_widths=None, kept=None), cases)
        model, owners = Model(plain, rows, design=model.design), owners.repeat(2)
    return {term: _test(model, owners == term) for term in specification.terms}


def _test(model: Model, dropped: Real) -> SignificanceResult:
    specification, cases = model.specification, model.data
    assert isinstance(specification, RegressionSpecification)
    assert isinstance(cases, Cases)
    is_vector = specification.link == "vector"
    tested = np.tile(np.append(False, dropped), 2) if is_vector else np.append([False] * 2, dropped)
    count = int(tested.sum())
    if model.design.is_plain:
        # The F that a normal linear model would have with this likelihood ratio.
        link = "vector" if dropped.all() else specification.link
        height = specification.top(replace(cases, design=cases.design[:, ~dropped]), link)[2]
        if cases.half_widths is None:
            height += np.log(specification.family._window.radians_per_unit)
        freedom = model.size - model.fitted.free_count + 1.0
        ratio = np.expm1(2.0 * max(model.loglik / model.size - height, 0.0))
    else:  # Hotelling's, since the covariance is itself an estimate.
        covariance = model.working_covariance()[np.ix_(tested, tested)]
        errors, own = np.sqrt(covariance.diagonal()), float(model.freedoms[tested].min())
        if not ((freedom := own - count + 1.0) > 0.0 and np.isfinite(covariance).all()):
            return SignificanceResult(np.float64(NAN), np.float64(NAN))
        scores = model.fitted.values[tested] / errors
        ratio = scores @ np.linalg.solve(covariance / np.outer(errors, errors), scores) / own
    statistic = np.float64(ratio * freedom / count)
    return SignificanceResult(statistic, fdtrc(count, freedom, statistic))

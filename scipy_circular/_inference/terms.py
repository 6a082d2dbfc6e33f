"""A test for each term of a regression."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from .._core.elementwise import NAN, Real
from .._core.records import SignificanceResult
from .._models.regression.bartlett import Bartlett
from .._models.regression.cases import Cases
from .._models.regression.covariates import block_of, column_names, harmonics
from .._models.regression.specification import RegressionSpecification
from .model import Model


def term_tests(model: Model) -> dict[str, SignificanceResult]:
    specification, cases = _parts(model)
    owners = np.array([block_of(term) for term, _ in column_names(specification.terms)])
    if specification.link == "mobius":
        # With no dependence the map's parameters are not identified, but the vector link's are.
        waves = harmonics(cases.design, high=cases.periods[0])
        plain = RegressionSpecification(specification.family, X=waves)
        rows = plain.arranged(replace(cases, half_widths=None, kept=None), cases)
        model, owners = Model(plain, rows, design=model.design), owners.repeat(2)
    elif (law := specification.for_testing(model.law, cases)) is not model.law:
        model = Model(specification, cases, law, model.design)
    test = _Tests(model)
    return {term: test(owners == term) for term in dict.fromkeys(owners.tolist())}


def _parts(model: Model) -> tuple[RegressionSpecification, Cases]:
    assert isinstance(model.specification, RegressionSpecification)
    assert isinstance(model.data, Cases)
    return model.specification, model.data


class _Tests:
    """Tests of whether a model needs some of its columns."""

    def __init__(self, model: Model) -> None:
        self.model, (self.specification, self.cases) = model, _parts(model)

    def __call__(self, dropped: Real) -> SignificanceResult:
        tested = np.append([False, False], dropped)
        if self.specification.link == "vector":
            tested = np.tile(tested[1:], 2)
        if self.model.design.is_plain:
            return self._by_likelihood(dropped, tested)
        return self._by_wald(tested)

    @cached_property
    def _bartlett(self) -> Bartlett | None:
        return self.specification.bartlett(self.model.chart(), self.cases)

    def _by_likelihood(self, dropped: Real, tested: Real) -> SignificanceResult:
        """Give the F of a normal linear model with these columns and this likelihood ratio.

        The ratio is first scaled to have the mean that it has in that model.
        """
        size, count, columns = self.model.size, tested.sum(), len(dropped) + 1
        height = self.specification.height(self.model.law, self.cases)
        gain = 2.0 * max(height - self.specification.height_without(self.cases, dropped), 0.0)
        if self._bartlett is not None:
            gain /= self._bartlett.over_normal(tested, columns)
        return _f_test(np.expm1(gain) * (size - columns) / count, count, size - columns)

    def _by_wald(self, tested: Real) -> SignificanceResult:
        """Take Hotelling's form, since the covariance is itself an estimate."""
        model, block, count = self.model, np.ix_(tested, tested), int(tested.sum())
        covariance, own = model.working_covariance()[block], float(model.freedoms[tested].min())
        is_rough = model.design.kind == "series" and own < 2 * count
        if not (np.isfinite(covariance).all() and (is_rough or own > count - 1.0)):
            return _f_test(NAN, count, NAN)
        metric = model.plain_covariance[block] if is_rough else covariance
        errors = np.sqrt(metric.diagonal())
        whitening = np.linalg.pinv(metric / np.outer(errors, errors), hermitian=True)
        scores = model.fitted.values[tested] / errors
        square = scores @ whitening @ scores
        if not is_rough:
            return _f_test(square * (own - count + 1.0) / (own * count), count, own - count + 1.0)
        # Too rough to invert, it only scales the plain test, by Rao and Scott's rule.
        effects = whitening @ (covariance / np.outer(errors, errors))
        dimension = effects.trace() ** 2 / np.vdot(effects, effects.T)
        return _f_test(square / effects.trace(), dimension, dimension * own)


def _f_test(statistic: float, count: float, freedom: float) -> SignificanceResult:
    return SignificanceResult(np.float64(statistic), fdtrc(count, freedom, statistic))

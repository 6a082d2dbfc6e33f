"""A fitted regression, as a law of an angle for any covariates."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._circle.base import rv_circular
from ..._circle.fitting.log_likelihood import log_likelihoods
from ..._core.data.dataset import Data
from ..._core.elementwise import Real
from ..._core.hints import Array, Covariates, Floats, LawArray, LinkName
from ..._core.likelihood import Likelihood
from ..._core.specification import Residuals
from ..._core.storage import Stored
from ..._core.window import Window
from .cases import Cases
from .covariates import Terms, encode, read_table
from .links import LINKS

# Simulated data that shared a seed with their residuals would not be independent of them.
_RESIDUALS_SEED = 0x9E3779B97F4A7C15


class Regression(Stored):
    """The law of an angle given covariates: the `dist` of what `regress` returns.

    Attributes
    ----------
    family : rv_circular
        That of the errors.
    link : str
    terms : dict
        Each covariate's categories, of which the first is the baseline; None for a number.
    parameters : dict
        The coefficients, by name.

    Examples
    --------
    >>> import scipy_circular as sc
    >>> fit = sc.regress(sc.vonmises, [0.1, 0.5, 0.4, 1.1, 0.9, 1.6], [1, 2, 3, 4, 5, 6])
    >>> fit.dist.terms
    {'x0': None}
    """

    def __init__(
        self, family: rv_circular, link: LinkName, terms: Terms, parameters: dict[str, Floats]
    ) -> None:
        self.family, self.link, self.terms, self.parameters = family, link, terms, parameters

    def __repr__(self) -> str:
        return f"Regression({self.family!r}, {self.link!r}, {self.terms}, {self.parameters})"

    def predict(self, X: Covariates) -> LawArray:
        """Return a frozen law with array parameters, one for each row of covariates."""
        return self._given(self._design(X))

    def _design(self, X: Any) -> Real:
        return encode(read_table(X, list(self.terms)), self.terms)

    def logpdf(self, y: ArrayLike, X: Covariates) -> Array:
        """Return the log density of each angle given its row of covariates."""
        return self.predict(X).logpdf(y)

    def _arguments(self) -> dict[str, Any]:
        return self.parameters

    def _with_arguments(self, *values: Any) -> Regression:
        parameters = dict(zip(self.parameters, values, strict=True))
        shape = parameters.get(self.family.shapes)
        if shape is not None and not self.family._law.valid(shape):
            raise ValueError(f"{shape} is not a valid {self.family.shapes}")
        return Regression(self.family, self.link, self.terms, parameters)

    @np.errstate(all="ignore")
    def _in_radians(self, design: Real) -> tuple[Real, Real]:
        return LINKS[self.link].given(self.family, self.parameters, design)

    def _given(self, design: Real) -> Any:
        (shape, direction), window = self._in_radians(design), self.family._window
        if self.family._law.parameters[0].is_angle:
            shape = window.from_radians(shape)
        return self.family(shape, loc=window.wrap(window.from_radians(direction)))

    def _likelihood(self, data: Cases) -> Likelihood:
        return _RegressionLikelihood(data)

    def _deviations(self, cases: Cases) -> Data:
        """Return how far each angle lies from its fitted direction."""
        window = self.family._window
        centred = Window(-0.5 * window.period, 0.5 * window.period)
        fitted = window.from_radians(self._in_radians(cases.design)[1])
        return Data(centred.wrap(cases.values - fitted[:, None]), (centred,), cases.weights)

    def _arcs(self, cases: Cases) -> tuple[Real, Real]:
        """Return the probability from each row's antimode up to its cell, and that of the cell."""
        law, deviations = self._given(cases.design), self._deviations(cases)
        half = 0.0 if cases.half_widths is None else cases.half_widths[:, 0]
        errors = self.family.on(*deviations.windows[0].ends)(*law.args)  # type: ignore[union-attr]
        x = deviations.values[:, 0]
        mass = 0.0 * x if cases.half_widths is None else errors.prob(x - half, x + half)
        return errors.cdf(errors.wrap(x - half)), mass

    def _residuals(self, data: Cases, rng: np.random.Generator) -> Residuals:
        rows = data if data.relative else data.unweighted(round(data.size))
        starts, masses = self._arcs(rows)
        turns = (starts + masses * np.random.default_rng(_RESIDUALS_SEED).random(len(starts))) % 1.0
        order = turns.argsort()
        turns = turns[None, None, order]
        return Residuals(turns, turns, rows.counts[None, None, order] / rows.size)


class _RegressionLikelihood(Likelihood):
    """The family knows the probability of each cell."""

    data: Cases

    @property
    def size(self) -> int:
        return len(self.data.values)

    def refine(self, law: Any) -> bool:
        return False

    @np.errstate(all="ignore")
    def terms(self, law: Regression) -> Real:
        data, window = self.data, law.family._window
        shape, direction = law._in_radians(data.design)
        errors = law.family._law(shape)
        residuals = window.centred(data.values[:, 0] - window.from_radians(direction))
        if data.half_widths is None:
            return errors.logpdf(residuals) + np.log(window.radians_per_unit)
        return log_likelihoods(errors, residuals, window.to_radians(data.half_widths[:, 0]))

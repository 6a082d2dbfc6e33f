"""Estimators for scikit-learn, which the `sklearn` extra installs.

Each takes `high` and `low`, the ends of one turn; the default is radians. The data are taken as
exact, as in every `fit`.
"""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._circle.base import rv_circular
from ._circle.families.vonmises import vonmises
from ._core.elementwise import Real
from ._core.hints import Array, Integers, LinkName, Objects, OptionalArray
from ._core.window import Window
from ._inference.estimate import estimate
from ._inference.regress import regress
from ._models.mixture.family import mixture
from ._models.product import product
from ._models.regression.covariates import harmonics

__all__ = ["CircularMixture", "CircularRegressor", "Harmonics"]


def _family(estimator: Any) -> Any:
    family = vonmises if estimator.family is None else estimator.family
    if estimator.high is None and estimator.low is None:
        return family
    return family.on(*Window.given(estimator.low, estimator.high).ends)


def _rows(estimator: Any, X: Any) -> Real:
    check_is_fitted(estimator)
    return validate_data(estimator, X, reset=False, dtype=float)


class CircularRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """`regress` as an estimator.

    Parameters
    ----------
    family : rv_circular, optional
        That of the errors. The default is `vonmises`.
    link : {"vector", "fisher-lee", "mobius"}, optional
        As for `regress`.
    high, low : float, optional
        The ends of one turn of the target.

    Attributes
    ----------
    estimate_ : Estimate
        What `regress` returned.

    Examples
    --------
    >>> from scipy_circular.sklearn import CircularRegressor
    >>> hours, wind = [[1], [2], [3], [4], [5], [6]], [330, 345, 350, 10, 15, 30]
    >>> CircularRegressor(high=360).fit(hours, wind).score(hours, wind) > 0.99
    True
    """

    def __init__(
        self,
        family: rv_circular | None = None,
        link: LinkName = "vector",
        *,
        high: float | None = None,
        low: float | None = None,
    ) -> None:
        self.family, self.link, self.high, self.low = family, link, high, low

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Regress the angles `y` on the columns of `X`."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        self.estimate_ = regress(_family(self), y, X, self.link, resolution=0)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the mean directions."""
        X = _rows(self, X)
        return self.estimate_.predict(X).kwds["loc"]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: OptionalArray = None) -> float:
        """Return the mean cosine of the errors, since R² depends on where the circle is cut."""
        errors = self.predict(X) - np.ravel(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(np.cos(_family(self)._window.centred(errors)), weights=weights))


class CircularMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A `mixture`, in whose components the columns are independent.

    Parameters
    ----------
    n_components : int, optional
        By default BIC chooses it.
    family : rv_circular, optional
        That of each column in each component. The default is `vonmises`.
    high, low : float, optional
        The ends of one turn of every column.

    Attributes
    ----------
    estimate_ : Estimate
        What `estimate` returned.

    Examples
    --------
    >>> from scipy_circular.sklearn import CircularMixture
    >>> wind = [[340], [350], [355], [0], [5], [10], [25], [160], [170], [180], [185], [200]]
    >>> CircularMixture(2, high=360).fit(wind).predict([[2], [175]])
    array([0, 1])
    """

    def __init__(
        self,
        n_components: int | None = None,
        family: rv_circular | None = None,
        *,
        high: float | None = None,
        low: float | None = None,
    ) -> None:
        self.n_components, self.family, self.high, self.low = n_components, family, high, low

    def fit(self, X: ArrayLike, y: OptionalArray = None) -> Self:
        """Fit the mixture to the rows of `X`; `y` is ignored."""
        rows = validate_data(self, X, dtype=float, ensure_min_samples=2)
        family = _family(self) if rows.shape[1] == 1 else product(*[_family(self)] * rows.shape[1])
        self.estimate_ = estimate(mixture(family, self.n_components), rows, resolution=0)
        return self

    def _evaluate(self, method: str, X: Any) -> Real:
        X = _rows(self, X)
        return getattr(self.estimate_.dist, method)(X[:, 0] if X.shape[1] == 1 else X)

    def predict(self, X: ArrayLike) -> Integers:
        """Return each row's likeliest component."""
        return self._evaluate("classify", X)

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return each component's probability for each row."""
        return self._evaluate("responsibilities", X)

    def score_samples(self, X: ArrayLike) -> Array:
        """Return each row's log density."""
        return self._evaluate("logpdf", X)

    def score(self, X: ArrayLike, y: OptionalArray = None) -> float:
        """Return the mean log density."""
        return float(self.score_samples(X).mean())


class Harmonics(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The `harmonics` of each column.

    Parameters
    ----------
    order : int, optional
        The number of pairs of a cosine and a sine.
    high, low : float, optional
        The ends of one turn of every column.

    Examples
    --------
    >>> from scipy_circular.sklearn import Harmonics
    >>> Harmonics(high=24).fit_transform([[2], [4]]).round(2)
    array([[0.87, 0.5 ],
           [0.5 , 0.87]])
    """

    def __init__(
        self, order: int = 1, *, high: float | None = None, low: float | None = None
    ) -> None:
        self.order, self.high, self.low = order, high, low

    def fit(self, X: ArrayLike, y: OptionalArray = None) -> Self:
        """Note the columns of `X`; `y` is ignored."""
        validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the cosines and sines of each column in turn."""
        columns = _rows(self, X).T
        return np.hstack(
            [harmonics(x, high=self.high, low=self.low, order=self.order) for x in columns]
        )

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Objects:
        """Return the new columns' names, such as "hour_cos1"."""
        check_is_fitted(self)
        own = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        names, orders = own if input_features is None else input_features, range(1, self.order + 1)
        found = [f"{x}_{wave}{p}" for x in names for p in orders for wave in ("cos", "sin")]
        return np.array(found, dtype=object)

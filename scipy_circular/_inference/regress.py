"""Regression of an angle on covariates."""

from typing import Any, Unpack

import numpy as np
from scipy.stats import CensoredData

from .._circle.base import rv_circular
from .._core.checks import real_array
from .._core.hints import Angles, Covariates, LinkName, RowOptions
from .._models.regression.covariates import gaps, read_table
from .._models.regression.specification import require_same_length
from .estimate import Estimate, estimate


def regress(
    family: rv_circular,
    y: Angles,
    X: Covariates,
    link: LinkName = "vector",
    **options: Unpack[RowOptions],
) -> Estimate:
    """Fit the law of an angle given covariates, and return the estimate with its uncertainty.

    Parameters
    ----------
    family : distribution
        `vonmises`, `circcauchy`, `wrapcauchy` or `wrapnorm`, in the unit of `y`.
    y : array_like
        The angles.
    X : array_like, DataFrame or dict
        A row for each angle, matched by position. Names label the coefficients, and categories
        become indicators. An intercept is added, and no column needs scaling. A dict may hold a
        block of columns, such as `harmonics`, which are then tested as one term.
    link : {"vector", "fisher-lee", "mobius"}, optional
        The default lets direction and concentration both vary. "fisher-lee" has the direction
        ``loc + 2 atan(X @ beta)``. "mobius" takes one angle, in the unit of `y`.
    **options
        `resolution`, `dependence`, `groups`, `weights`, `weighting` and `nan_policy`, as for
        `estimate`. ``nan_policy="omit"`` covers gaps in `X` too.

    Returns
    -------
    Estimate
        With `predict` and `test_terms`, beside all that any estimate has.

    Raises
    ------
    scipy.stats.FitError
        If the fit is perfect, or the rows are too few.

    Examples
    --------
    >>> import numpy as np
    >>> import scipy_circular as sc
    >>> degrees, hour = sc.vonmises.on(0, 360), np.linspace(0, 24, 60)
    >>> wind = degrees.rvs(30, loc=300 + 5 * hour, random_state=1)
    >>> fit = sc.regress(degrees, wind, {"hour": hour})
    >>> fit.labels
    ('cos[intercept]', 'cos[hour]', 'sin[intercept]', 'sin[hour]')
    >>> print(fit.test_terms()["hour"].pvalue < 1e-6)
    True
    """
    if "axis" in options:
        raise ValueError("a regression takes no axis; pass one sample at a time")
    _refuse_shuffled_rows(y, X)
    if options.get("nan_policy") == "omit" and not isinstance(y, CensoredData):
        missing, angles = gaps(read_table(X)), real_array(y, "y")
        require_same_length(angles.size, len(missing))
        y = np.where(missing.reshape(angles.shape), np.nan, angles)
    return estimate(family, y, X=X, link=link, **options)


def _refuse_shuffled_rows(y: Any, X: Any) -> None:
    """Rows are paired by position, which pandas' indexes may show to be wrong."""
    if not all(hasattr(getattr(table, "index", None), "equals") for table in (y, X)):
        return
    ours, theirs = y.index, X.index
    if len(ours) == len(theirs) and not ours.equals(theirs) and ours.isin(theirs).all():
        raise ValueError(
            "y and X have the same index in different orders; pass X.loc[y.index] to pair the rows "
            "by label, or y.to_numpy() to pair them by position"
        )

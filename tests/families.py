"""The table of circular families. A new family needs one row here."""

import pytest

import scipy_circular as sc

# Each family, with the shapes of a moderate member.
FAMILIES = [
    (sc.circcauchy, (0.6,)),
    (sc.wrapcauchy, (0.3,)),
    (sc.wrapnorm, (0.9,)),
    (sc.vonmises, (2.5,)),
    (sc.circuniform, ()),
]


def _name(value):
    return getattr(value, "name", "")


each_member = pytest.mark.parametrize(("family", "shapes"), FAMILIES, ids=_name)
each_family = pytest.mark.parametrize("family", [row[0] for row in FAMILIES], ids=_name)
each_shaped_member = pytest.mark.parametrize(
    ("family", "shapes"), [row for row in FAMILIES if row[1]], ids=_name
)
each_shaped_family = pytest.mark.parametrize(
    "family", [family for family, shapes in FAMILIES if shapes], ids=_name
)


def gap(a, b, period=None):
    """Return the distance round the circle between two angles."""
    return abs(sc.wrap(a - b) if period is None else sc.wrap(a - b, -period / 2, period / 2))

"""Sphinx's settings for `python dev.py docs`, which reads the pages from the checkout's root.

The README's table gives the order of the pages, and `__all__` the API reference.
"""

import inspect
import re
from functools import cached_property
from pathlib import Path
from typing import TypeAliasType

import scipy_circular as sc
from scipy_circular import plot, sklearn, testing
from scipy_circular._core.scipy_private import rv_continuous_frozen
from scipy_circular._core.storage import is_ours

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "docs" / "reference"
MODULES = sc, plot, sc.results, sklearn, testing, sc.typing
BASES = sc.typing.MixtureLaw, sc.rv_circular_frozen, sc.rv_torus_frozen, sc.typing.SphereLaw
# The classes whose constructors are for users.
CALLED = [sc.Mobius, sc.SphereMobius, sc.rv_circular, sc.rv_torus]
CALLED += [getattr(sklearn, name) for name in sklearn.__all__]

project = html_title = "scipy_circular"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
html_theme = "furo"
html_extra_path = ["index.html"]
html_show_copyright = False
default_role = "code"
myst_heading_anchors = 4
autodoc_typehints = "none"
autosummary_generate = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
napoleon_use_rtype = False


def members(kind, bases):
    """Return the public members that we, or SciPy's frozen laws, add to some bases."""
    inherited = {parent for base in bases for parent in base.__mro__}
    return {
        name: member
        for parent in reversed(kind.__mro__)
        if parent not in inherited and (is_ours(parent) or parent in rv_continuous_frozen.__mro__)
        for name, member in vars(parent).items()
        if name == "__call__" or not name.startswith("_")
    }


def class_entry(kind, path):
    """Document a class with all its members, but point to a base class that has its own entry."""
    bases = [base for base in BASES if kind is not base and base in kind.__mro__]
    lines = [f".. autoclass:: {path}{'' if kind in CALLED else '()'}"]
    lines += [f"It also has all that :class:`~{b.__module__}.{b.__name__}` has." for b in bases]
    for name, member in sorted(members(kind, bases).items()):
        if inspect.isfunction(member):
            lines.append(f".. automethod:: {name}")
        elif isinstance(member, property | cached_property) and member.__doc__:
            lines.append(f".. autoproperty:: {name}")
    return "\n\n   ".join(lines) + "\n"


def entry(module, name):
    """Return the directives that document one public object."""
    value, path = getattr(module, name), f"{module.__name__}.{name}"
    if isinstance(value, TypeAliasType):
        return f".. autotype:: {path}\n"
    if inspect.isclass(value):
        return class_entry(value, path)
    if inspect.isfunction(value):
        return f".. autofunction:: {path}\n"
    # A family is an instance, with the docstring of its class. Those on the circle share one `fit`.
    fit = "" if isinstance(value, sc.rv_circular) else f"\n.. automethod:: {path}.fit\n"
    return f".. autodata:: {path}\n   :no-value:\n{fit}"


def write_reference(app):
    REFERENCE.mkdir(exist_ok=True)
    for module in MODULES:
        names, title = sorted(set(module.__all__) - {"results"}, key=str.lower), module.__name__
        listed = "".join(f"   ~{title}.{name}\n" for name in names)
        page = f"{title}\n{'=' * len(title)}\n\n{module.__doc__}\n\n"
        page += f".. autosummary::\n   :nosignatures:\n\n{listed}\n"
        page += "\n".join(entry(module, name) for name in names)
        (REFERENCE / f"{title}.rst").write_text(page, "utf-8")


def add_contents(app, name, source):
    if name == root_doc:
        table = source[0].partition("## The manual")[2]
        manual = "\n".join(dict.fromkeys(re.findall(r"\]\(([\w/]+)\.md\)", table)))
        source[0] += (
            f"\n```{{toctree}}\n:hidden:\n:caption: Manual\n{manual}\n```\n"
            "```{toctree}\n:hidden:\n:glob:\n:caption: API reference\ndocs/reference/*\n```\n"
        )


def setup(app):
    app.connect("builder-inited", write_reference)
    app.connect("source-read", add_contents)

"""Sphinx's settings for `python dev.py docs`, which reads the pages from the checkout's root.

The README's table gives the order of the pages, and `__all__` the API reference.
"""

import inspect
import re
from pathlib import Path

import scipy_circular as sc
from scipy_circular import plot, testing

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "docs" / "reference"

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
napoleon_use_ivar = True
napoleon_use_param = False
napoleon_use_rtype = False


def entry(module, name):
    """Return the directives that document one public object."""
    value, path = getattr(module, name), f"{module.__name__}.{name}"
    if inspect.ismodule(value):
        return f".. automodule:: {path}\n   :members:\n"
    if inspect.isclass(value):
        return f".. autoclass:: {path}\n   :members:\n   :inherited-members: rv_continuous, tuple\n"
    if inspect.isfunction(value):
        return f".. autofunction:: {path}\n"
    # A family is an instance, with the docstring of its class. Those on the circle share one `fit`.
    fit = "" if isinstance(value, sc.rv_circular) else f"\n.. automethod:: {path}.fit\n"
    return f".. autodata:: {path}\n   :no-value:\n{fit}"


def write_reference(app):
    REFERENCE.mkdir(exist_ok=True)
    for module in (sc, plot, testing):
        names, title = sorted(module.__all__, key=str.lower), module.__name__
        listed = "".join(f"   ~{title}.{name}\n" for name in names)
        page = f"{title}\n{'=' * len(title)}\n\n.. autosummary::\n   :nosignatures:\n\n{listed}\n"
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

"""The package's layers, and what the core may depend on."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import scipy_circular as sc

ROOT = Path(sc.__file__).parent
LAYERS = ["_core", "_circle", "_torus", "_sphere", "_models", "_inference", "plot", "testing"]
EXTRAS = {"matplotlib", "pandas"}
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}


def imports(module, lazy=True):
    """Yield every module that one imports, inside its functions too."""
    tree = ast.parse(MODULES[module].read_text("utf-8"))
    if not lazy:
        tree.body = [n for n in tree.body if not getattr(n, "is_lazy", False)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                yield f"{base}.{alias.name}" if f"{base}.{alias.name}" in MODULES else base


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = {"numpy", "scipy", *sys.stdlib_module_names}
    if not layer.startswith("_"):
        allowed |= {"contourpy", "hypothesis", "matplotlib", "mpl_toolkits"}
    for module in (name for name in MODULES if name.split(".")[1] == layer):
        for name in imports(module):
            package, *rest = name.split(".")
            if package == "scipy_circular":
                assert rest[0] in LAYERS[: LAYERS.index(layer) + 1], (module, name)
            else:
                is_put_off = package in EXTRAS and name not in imports(module, lazy=False)
                assert package in allowed or is_put_off, (module, name)
                assert "._" not in name or module.endswith("scipy_private"), (module, name)


def test_only_its_own_module_needs_scikit_learn():
    users = [path.name for path in ROOT.rglob("*.py") if "from sklearn" in path.read_text("utf-8")]
    assert users == ["sklearn.py"]


def test_no_imports_form_a_cycle():
    graph = {module: set(imports(module, lazy=False)) for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) >= set(MODULES)  # Raises at a cycle.


def test_the_algebra_names_no_family():
    for module in (name for name in MODULES if "._circle.algebra." in name):
        assert not [name for name in imports(module) if ".families." in name], module

"""The package's layers, and what the core may depend on."""

import ast
import sys
from pathlib import Path

import pytest

import scipy_circular as sc

LAYERS = ["_core", "_circle", "_torus", "_inference", "plot", "testing"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    for path in (Path(sc.__file__).parent / layer).glob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            match node:
                case ast.ImportFrom(module=str(name), level=2):
                    assert name.split(".")[0] in LAYERS[: LAYERS.index(layer)], path.name
                case ast.ImportFrom(module=name, level=0) | ast.Import([ast.alias(name), *_]):
                    allowed = {"numpy", "scipy", *sys.stdlib_module_names}
                    if not layer.startswith("_"):
                        allowed |= {"contourpy", "hypothesis", "matplotlib", "mpl_toolkits"}
                    assert name.split(".")[0] in allowed, path.name
                    assert "._" not in name or path.name == "scipy_private.py", path.name

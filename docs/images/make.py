"""Remake the pictures in this folder, from the code in gallery.md and from the lessons."""

import contextlib
import io
import re
import runpy
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

HERE = Path(__file__).resolve().parent


def save(name: str, dpi: int) -> None:
    """Save the current figure with a palette, which makes the file several times smaller."""
    buffer = io.BytesIO()
    plt.savefig(buffer, format="png", dpi=dpi)
    plt.close("all")
    picture = Image.open(buffer).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    picture.save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    plt.switch_backend("agg")
    page, variables = (HERE.parent / "gallery.md").read_text("utf-8"), {}
    for code, name in re.findall(r"```python\n(.*?)```\s+!\[.*?\(images/(\w+)\.png\)", page, re.S):
        exec(code, variables)
        save(name, 130 if name == "readme" else 75)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for script in sorted((HERE.parents[1] / "examples").glob("[0-9]_*.py")):
            runpy.run_path(str(script))
            save(script.stem, 65)

"""Set up a virtual environment in this checkout, and run a task in it.

python dev.py quickstart [CSV UNIT]    find a model for wind directions
python dev.py test [PYTEST OPTIONS]    run the tests
python dev.py lint                     run ruff and mypy
python dev.py docs                     build the manual and the API reference, in site/
python dev.py benchmark NAME           run benchmarks/NAME.py

The environment is .venv, or the folder that SCIPY_CIRCULAR_VENV names.
"""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / os.environ.get("SCIPY_CIRCULAR_VENV", ".venv")
PYTHON = Path(sysconfig.get_path("scripts", "venv", {"base": str(ENVIRONMENT)})) / "python"


def run(*arguments: object, folder: Path | None = ROOT) -> None:
    if code := subprocess.call([PYTHON, *map(str, arguments)], cwd=folder):
        sys.exit(code)


def install(extra: str) -> None:
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run("-m", "pip", "install", "--quiet", "--editable", f".[{extra}]")


match sys.argv[1:]:
    case ["quickstart", *options]:
        install("examples")
        run(ROOT / "examples" / "quickstart.py", *options, folder=None)
    case ["test", *options]:
        install("test")
        run("-m", "pytest", "--numprocesses", "auto", *options)
    case ["lint"]:
        install("test,lint")
        run("-m", "ruff", "check", ".")
        run("-m", "ruff", "format", "--check", ".")
        run("-m", "mypy")
    case ["docs"]:
        install("docs")
        run("-m", "sphinx", "--fail-on-warning", "--fresh-env", "-qc", "docs/site", ".", "site")
        print(f"Open {ROOT / 'site' / 'index.html'}")
    case ["benchmark", name, *options]:
        install("benchmarks")
        run("-m", f"benchmarks.{name}", *options)
    case _:
        sys.exit(__doc__)

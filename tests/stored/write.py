"""Store every object with an earlier release, beside the numbers that the release gives.

With that release installed, from the project's root:  python tests/stored/write.py 0.1.1
Then, with each release of SciPy:  python tests/stored/write.py 0.1.1 variables
"""

import json
import pickle
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import scipy

HERE = Path(__file__).parent


def add_variables(release, objects):
    with zipfile.ZipFile(HERE / f"{release}.zip", "a", zipfile.ZIP_LZMA) as archive:
        stored = pickle.dumps(objects.transformed_variables())
        archive.writestr(f"variables {scipy.__version__}.pickle", stored)


def write(release, objects):
    makers, expected = objects.OBJECTS | objects.WITH_VARIABLES | objects.REFUSED, {}
    # Each protocol takes a sixth of the objects.
    files = [(f"protocol {n}", n, list(objects.OBJECTS)[n::6]) for n in range(6)]
    files.append((f"SciPy {scipy.__version__}", 4, objects.WITH_VARIABLES))
    files.append(("refused", 4, objects.REFUSED))
    with zipfile.ZipFile(HERE / f"{release}.zip", "w", zipfile.ZIP_LZMA) as archive:
        for title, protocol, chosen in files:
            stored = pickle.dumps({name: makers[name]() for name in chosen}, protocol)
            archive.writestr(f"{title}.pickle", stored)
            expected |= objects.numbers(pickle.loads(stored))
        archive.writestr("numbers.json", json.dumps(expected))


if __name__ == "__main__":
    import_module("scipy_circular")  # The installed one, before the project's root is on the path.
    sys.path.insert(0, str(HERE.parents[1]))
    task = add_variables if sys.argv[2:] == ["variables"] else write
    task(sys.argv[1], import_module("tests.stored.objects"))

"""Store every object with an earlier release, beside the numbers that the release gives.

With that release installed, from the project's root:  python tests/stored/write.py 0.1.1
"""

import json
import pickle
import sys
import zipfile
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent


def write(release):
    import_module("scipy_circular")  # The installed one, before the project's root is on the path.
    sys.path.insert(0, str(HERE.parents[1]))
    objects = import_module("tests.stored.objects")
    names, expected = list(objects.OBJECTS), {}
    with zipfile.ZipFile(HERE / f"{release}.zip", "w", zipfile.ZIP_LZMA) as archive:
        for protocol in range(6):  # Each takes a sixth of the objects.
            share = {name: objects.OBJECTS[name]() for name in names[protocol::6]}
            stored = pickle.dumps(share, protocol)
            archive.writestr(f"protocol {protocol}.pickle", stored)
            expected |= objects.numbers(pickle.loads(stored))
        archive.writestr("numbers.json", json.dumps(expected))


if __name__ == "__main__":
    write(sys.argv[1])

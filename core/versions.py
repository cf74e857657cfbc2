"""The software that a result depends on."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

PACKAGES = {
    "sda-lab": "SDA Lab",
    "torch": "PyTorch",
    "numpy": "NumPy",
    "timm": "timm",
    "transformers": "Transformers",
}


@cache
def versions() -> dict[str, str]:
    found = {}
    for package, title in PACKAGES.items():
        with suppress(PackageNotFoundError):  # The engine also runs from a bare copy of its folder.
            found[title] = version(package)
    return found | {"Python": platform.python_version()}

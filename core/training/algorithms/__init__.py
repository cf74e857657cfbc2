"""The ways to learn, a file for each. Every file in this folder is loaded, and registers its own classes."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

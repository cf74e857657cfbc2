"""SDA Lab. The names in `__all__` are the whole public Python interface; docs/python.md describes them."""

from .core.api.public import audit, compare, inspect, label, predict, review, select, transform
from .core.errors import LabError

__all__ = ["LabError", "audit", "compare", "inspect", "label", "predict", "review", "select", "transform"]

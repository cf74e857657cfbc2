"""How a trial that is under way reaches whoever asked for it."""

from collections.abc import Callable
from dataclasses import dataclass

from ..models import stored
from .cost import Work
from .stacks import Stack
from .trial import Underway


@dataclass(frozen=True)
class Hooks:
    # Called often. It may raise to stop the trials.
    watch: Callable[[Stack, Underway], None] = lambda *_: None
    # Told how many seconds some work took.
    timed: Callable[[Work, float], None] = lambda *_: None
    # Given a trained model's key and file.
    keep: Callable[[str, bytes], None] = stored.write

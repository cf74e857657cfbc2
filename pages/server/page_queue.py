"""Pages are drawn one at a time, in the order asked for.

Pages that are drawn side by side compete for Python's interpreter lock. They then take longer in total, and
every visitor waits until nearly all of them are done.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import ParamSpec

import streamlit as st

Arguments = ParamSpec("Arguments")

# After this long the next page starts anyway, so that one that reads images does not hold up the rest.
TURN_SECONDS = 0.3
# A browser takes about this long to show a few dozen pictures.
PAUSE_SECONDS = 0.12


@dataclass
class _Turn:
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    followed: threading.Event = field(default_factory=threading.Event)


_JOINING = threading.Lock()
_last: _Turn | None = None
_own: ContextVar[_Turn | None] = ContextVar("own turn", default=None)


@contextmanager
def turn() -> Iterator[None]:
    global _last
    with _JOINING:
        before, _last = _last, (own := _Turn())
    token = _own.set(own)
    if before:
        before.followed.set()
        before.begun.wait()
        before.ended.wait(TURN_SECONDS)
    own.begun.set()
    try:
        yield
    finally:
        own.ended.set()
        _own.reset(token)


def fragment(draw: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """A part of a page that its own widgets redraw without the rest. It then waits for a turn of its own."""

    @wraps(draw)
    def in_turn(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        with nullcontext() if _own.get() else turn():
            draw(*arguments, **options)

    return st.fragment(in_turn)


def let_browser_draw() -> None:
    """Pauses, unless another page waits. Otherwise the rest of a page delays what has just been sent."""
    if own := _own.get():
        own.followed.wait(PAUSE_SECONDS)

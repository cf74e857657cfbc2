"""Pages are drawn one at a time, in the order asked for.

Pages that are drawn side by side compete for Python's interpreter lock. They then take longer in total, and
every visitor waits until nearly all of them are done.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# After this long the next page starts anyway, so that one that reads images does not hold up the rest.
TURN_SECONDS = 0.3


@dataclass
class _Turn:
    begun: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


_JOINING = threading.Lock()
_last: _Turn | None = None


@contextmanager
def turn() -> Iterator[None]:
    global _last
    with _JOINING:
        before, _last = _last, (own := _Turn())
    if before:
        before.begun.wait()
        before.ended.wait(TURN_SECONDS)
    own.begun.set()
    try:
        yield
    finally:
        own.ended.set()

"""Pages are drawn one at a time, in the order asked for.

Side by side they would fight over Python's interpreter lock: together they take longer, and all finish last.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# A page that takes longer, such as one that reads images, goes on beside the next.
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

"""Which of the visitors' data sets and runs their owners have shared. An id alone opens no other."""

from .. import hosting
from ..paths import home, replacing

ALIAS = "ref-"


def is_shared(item_id: str) -> bool:
    return (home() / "shared" / item_id).exists()


def set_shared(item_id: str, is_on: bool) -> None:
    """The caller has made sure that the data set or run is the visitor's."""
    if is_on:
        with replacing(home("shared") / item_id) as marker:
            marker.touch()
    else:
        (home() / "shared" / item_id).unlink(missing_ok=True)


def alias(item_id: str) -> str:
    """Stands for an id in a file that is passed on. No page opens it, and nobody can tell the id from it."""
    return item_id if item_id.startswith(ALIAS) else ALIAS + hosting.signature(f"alias:{item_id}")[:12]

"""Whether a column that was recognised by its heading really names groups, such as patients."""

from . import columns
from .source import Listing

MISSING = {"na", "n/a", "#n/a", "nan", "none", "null", "unknown", "missing", "?", "-"}
# A doubtful heading with fewer names than this below it is taken to list kinds.
FEWEST_GROUPS = 6


def adopt(listing: Listing, heading: str) -> None:
    """Keeps the listing's groups, which come from that column, or else drops them and says why."""
    listing.groups[:] = ["" if name.casefold() in MISSING else name for name in listing.groups]
    names = {*listing.groups} - {""}
    if not names:
        why = "no name can be read from it"
    elif len({*zip(listing.groups, listing.domains, strict=True)}) == len(names) == len({*listing.domains}):
        why = "it only repeats the domains"
    elif columns.may_name_kinds(heading) and len(names) < FEWEST_GROUPS:
        why = (
            "its few names may be kinds, such as treatments. If each is one patient or the like, choose it "
            "as the column of the group"
        )
    else:
        listing.group_heading = heading
        return
    listing.groups[:] = [""] * len(listing.groups)
    listing.notes.append(f"The column “{heading}” is not used to group the images, because {why}.")

"""Some of the engine's messages name a flag in brackets. On a page, they name the matching control."""

import re

from ...core.data.imports.source import ROLE_WORDS

READING = "How the files are read"
FILES_TAB, NAMES_TAB, PICTURES_TAB = "Folders and tables", "Parts of file names", "Stacks, channels and depth"
TABLE = "Sites and classes come from"
ENCODING, IMAGE_FOLDER = "Encoding, if names show wrongly", "If several files match a name, take the one in"
MERGING = "Merge or rename classes and sites"
UNLABELLED, OWN_UNLABELLED = "Label those without a class", "Its unlabelled pictures"
COLUMNS = {role: f"Column of the {word}" for role, word in ROLE_WORDS.items()}

_UNDER_READING = {
    "table": TABLE,
    "layout": FILES_TAB,
    "encoding": ENCODING,
    "image-folder": IMAGE_FOLDER,
    **{f"{role}-column": label for role, label in COLUMNS.items()},
    **{f"{role}-part": NAMES_TAB for role in ROLE_WORDS},
    **dict.fromkeys(("slice", "bands", "bits"), PICTURES_TAB),
}
_PLACES = {
    f"--{flag}": f"“{label}”, under “{READING}” on the Data page" for flag, label in _UNDER_READING.items()
} | {
    "--rename-class": f"“{MERGING}” on the Data page",
    "--rename-domain": f"“{MERGING}” on the Data page",
    "--new unlabelled": f"“{UNLABELLED}” on the Data page",
    "sda-lab label": "the page “Label a new site”",
}
_FLAG = re.compile(rf"\(({'|'.join(_PLACES)})(?: [^()]*)?\)")


def in_place_of_flags(text: str) -> str:
    return _FLAG.sub(lambda found: f"({_PLACES[found[1]]})", text)

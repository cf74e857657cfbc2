"""The metadata.csv of WILDS, whose columns spell out a picture's path or call its class y."""

import re
from functools import partial
from string import Formatter

from .. import columns
from ..files import Files
from ..sheets import Sheet

PATH = "path of the picture"
# A layout has the path as made from the columns, and then the headings of the class, the site and the group.
LAYOUTS = (
    (
        "patches/patient_{patient:0>3}_node_{node}/"
        "patch_patient_{patient:0>3}_node_{node}_x_{xcoord}_y_{ycoord}.png",
        "tumor",
        "center",
        "patient",
    ),
    ("images/{experiment}/Plate{plate}/{well}_s{site}.png", "sirna_id", "experiment", ""),
)


def recognise(_files: Files, sheet: Sheet) -> Sheet | None:
    for path, label, site, group in LAYOUTS:
        needed = [label, site, *(field for _, field, _, _ in Formatter().parse(path) if field)]
        if all(map(sheet.heading, needed)):
            site, label, group = (name and sheet.heading(name) for name in (site, label, group))
            joined = sheet.with_column(PATH, partial(_spelt, path))
            return joined.as_export(image=PATH, domain=site, label=label, group=group)
    image, found = sheet.heading("img_filename", "filename"), columns.found(sheet.header)
    # Beside an x, a y is a place in the picture.
    is_labelled = sheet.heading("location_remapped") or not ("label" in found or sheet.heading("x"))
    if not (image and sheet.heading("y") and is_labelled):
        return None
    return sheet.as_export(
        image=image,
        domain=sheet.heading("location_remapped", "place"),
        label=sheet.heading("y"),
        group=sheet.heading("sequence_remapped", "seq_id"),
    )


def _spelt(path: str, record: dict[str, str]) -> str:
    """A spreadsheet may have written 2400 as 2400.0 or as 2,400."""
    numbers = (key for key, cell in record.items() if re.fullmatch(r"[\d.,' ]+", cell))
    return path.format_map(record | {key: re.sub(r"[.,]0{1,2}$|\D", "", record[key]) for key in numbers})

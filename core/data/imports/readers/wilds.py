"""The metadata.csv of WILDS, whose columns spell out a picture's path or call its class y."""

from string import Formatter

from ..files import Files
from ..sheets import Sheet

PATH = "path of the picture"
# Each is the path as made from the columns, and then the columns of the class, the site and the group.
LAYOUTS = (
    (
        "patches/patient_{patient:0>3}_node_{node}/"
        "patch_patient_{patient:0>3}_node_{node}_x_{xcoord}_y_{ycoord}.png",
        "tumor",
        "center",
        "patient",
    ),
    ("images/{experiment}/Plate{plate}/{well}_s{site}.png", "sirna_id", "experiment", ""),
    ("{filename}", "y", "location_remapped", "sequence_remapped"),
    ("{imgfilename}", "y", "place", ""),
)


def recognise(_files: Files, sheet: Sheet) -> Sheet | None:
    for path, label, site, group in LAYOUTS:
        needed = [label, site, *(field for _, field, _, _ in Formatter().parse(path) if field)]
        if all(map(sheet.heading, needed)):
            return sheet.with_column(PATH, path.format_map).as_export(
                image=PATH,
                domain=sheet.heading(site),
                label=sheet.heading(label),
                group=group and sheet.heading(group),
            )
    return None

"""Timelapse, and other tables that give a picture's folder and its name in two columns."""

import re
from dataclasses import replace

from .. import columns
from ..files import Files
from ..sheets import Sheet, key_of

PATH, TOP_FOLDER = "folder and file", "first folder"


def recognise(files: Files, sheet: Sheet) -> Sheet | None:
    file = key_of(sheet.heading("File", "FileName", "image", "image name"))
    folder = key_of(sheet.heading("RelativePath", "folder", "directory", "subfolder", "dir"))
    if sheet.is_export or sheet.holders or not (file and folder):
        return None
    joined = sheet.with_column(
        PATH, lambda row: "/".join(filter(None, [row[folder].rstrip("/\\"), row[file]]))
    )
    if folder != "relativepath":
        is_found = any(files.matches(sheet.table, row[-1]) for row in joined.top)
        return replace(joined, roles={"image": PATH}) if is_found else None
    # Timelapse's own advice is a folder for each station, with one inside it for each visit.
    joined = joined.with_column(TOP_FOLDER, lambda row: re.split(r"[/\\]", row[folder])[0])
    found = columns.found(sheet.header, {})
    stations = {row[-1] for _, row in joined.rows()}
    site = sheet.heading("station") or (TOP_FOLDER if len(stations) > 1 and all(stations) else "")
    return joined.as_export(
        image=PATH,
        domain="" if "domain" in found else site,
        label=sheet.heading("species"),
    )

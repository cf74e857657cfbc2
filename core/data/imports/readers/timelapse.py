"""Timelapse, and other tables that give a picture's folder and its name in two columns."""

import re
from dataclasses import replace

from .. import columns
from ..files import Files
from ..sheets import Sheet, key_of

PATH, STATION = "folder and file", "first folder that differs"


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
    # Timelapse's users keep a folder for each station, with one inside it for each visit.
    paths = {row[folder]: re.split(r"[/\\]", row[folder]) for row in sheet.records() if row[folder]}
    levels = enumerate(zip(*paths.values(), strict=False))
    level = next((level for level, names in levels if len({*names}) > 1), -1)
    stations = {path: names[level] for path, names in paths.items()}
    joined = joined.with_column(STATION, lambda row: stations.get(row[folder], ""))
    site = sheet.heading("station") or (STATION if level >= 0 else "")
    has_own_site = "domain" in columns.found(sheet.header)
    return joined.as_export(image=PATH, domain="" if has_own_site else site, label=sheet.heading("species"))

"""Camtrap DP: tables of media, observations and deployments, which lie in one folder."""

import posixpath
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from ....errors import LabError
from ..files import Files
from ..sheets import Sheet, key_of, of_records
from . import cells

Record = dict[str, str]
CLASS = "species or type"
# An observation of one of these types needs no species to be a class.
CLASSES = ("blank", "human", "vehicle")


def recognise(files: Files, sheet: Sheet) -> Sheet | None:
    is_chosen = bool(files.tree.only or files.reading.table)
    if not (sheet.heading("mediaID") and (sheet.heading("filePath") or is_chosen)):
        return None
    media, observations, deployments = (
        _beside(files, sheet, one) for one in ("media", "observations", "deployments")
    )
    if not (media and observations):
        return None
    parts = [one for one in (deployments, observations, media) if one]
    headings = {key_of(name): name for part in parts for name in part.header} | {"class": CLASS}
    places = {one.get("deploymentid"): one for one in deployments.records()} if deployments else {}
    pictures, records = [*media.records()], []
    for picture, seen in zip(pictures, _observations_of(pictures, observations), strict=True):
        # The path is often an address on the web, whose last part is not the file's name.
        if not files.has_name(picture.get("filepath", "")) and picture.get("filename"):
            picture["filepath"] = picture["filename"]
        for observation in seen or [{}]:
            kind = observation.get("observationtype", "")
            named = {"class": observation.get("scientificname") or (kind if kind in CLASSES else "")}
            record = places.get(picture.get("deploymentid"), {}) | observation | picture | named
            records.append({headings[key]: cell for key, cell in record.items()})
    joined = replace(of_records(media.table, lambda: records), joined=[part.table for part in parts])
    sites = (joined.heading(name) for name in ("locationName", "locationID", "deploymentID"))
    return joined.as_export(
        image=joined.heading("filePath"),
        domain=next((name for name in sites if all(record.get(name) for record in records)), ""),
        label=CLASS,
        group=joined.heading("eventID", "sequenceID"),
    )


def _beside(files: Files, sheet: Sheet, stem: str) -> Sheet | None:
    start = posixpath.join(posixpath.dirname(sheet.table), stem)
    names = (
        files.tree.find(start + suffix) for suffix in (posixpath.splitext(sheet.table)[1], ".csv", ".xlsx")
    )
    return next((cells.read(files, name)[0] for name in names if name), None)


def _observations_of(pictures: list[Record], observations: Sheet) -> list[list[Record]]:
    """A picture's own observations or else those of its event, which is a span of time at its deployment."""
    own, of_sequence, events = defaultdict(list), defaultdict(list), []
    for observation in observations.records():
        if observation.get("mediaid") not in (None, "", "NA"):
            own[observation["mediaid"]].append(observation)
        elif observation.get("sequenceid"):  # Before version 1.0, media named their sequence.
            of_sequence[observation["sequenceid"]].append(observation)
        else:
            events.append(observation)
    seen = [own.get(one["mediaid"]) or [*of_sequence.get(one.get("sequenceid", ""), ())] for one in pictures]
    waiting = [place for place, some in enumerate(seen) if events and not some]
    waiting.sort(key=lambda place: _moment(pictures[place], "timestamp"))
    moments = [_moment(pictures[place], "timestamp") for place in waiting]
    for event in events if waiting else ():
        first = bisect_left(moments, _moment(event, "eventstart"))
        for place in waiting[first : bisect_right(moments, _moment(event, "eventend"))]:
            seen[place].append(event)
    return seen


def _moment(record: Record, key: str) -> tuple[str, float]:
    try:
        return record.get("deploymentid", ""), datetime.fromisoformat(record.get(key, "")).timestamp()
    except ValueError:
        raise LabError(
            f"Camtrap DP joins events to pictures by their times, and “{record.get(key, '')}” is not a time "
            "such as 2024-05-06T07:08:09Z. Use the tables as they were exported."
        ) from None

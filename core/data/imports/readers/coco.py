"""COCO, and COCO Camera Traps, which adds a location and a sequence to each picture."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from ..sheets import Sheet, as_text, of_records


def read(name: str, document: dict[str, Any]) -> Sheet:
    categories = {as_text(one["id"]): one["name"] for one in document["categories"]}
    classes, whole = defaultdict[str, dict[str, None]](dict), set()
    for annotation in document["annotations"]:
        image = as_text(annotation["image_id"])
        # The panoptic form has one annotation for each picture, with its outlines inside it.
        for part in annotation.get("segments_info", [annotation]):
            classes[image][categories[as_text(part["category_id"])]] = None
            if not (part.get("bbox") or part.get("segmentation")):
                whole.add(image)
    records = [
        image | {"category": category}
        for image in document["images"]
        for category in classes.get(as_text(image["id"]), [""])
    ]
    sheet = of_records(name, lambda: records)
    sheet = replace(sheet, of_boxes=["category"] if classes.keys() - whole else [])
    return sheet.as_export(
        image=sheet.heading("file_name", "coco_url"),
        domain=sheet.heading("location"),
        label="category",
        group=sheet.heading("seq_id"),
    )

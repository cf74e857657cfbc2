"""Labels as annotation tools and public data sets write them. All hold the same ten pictures."""

import csv
import io
import json
import re

import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data.catalogue import open_dataset
from tests.files import SITE_COUNTS, picture, sites, write_folder

ROWS = [(number, *name.split("/")[:2]) for number, name in enumerate(sites())]
FLAT, BY_SITE = sites("images/{number}.png"), sites("images/{domain}/{number}.png")
EXTRA = {"images/10.png": picture("green")}
NUMBERED = {site: {"0": row["cat"], "1": row["dog"]} for site, row in SITE_COUNTS.items()}
ONE_SITE = {"a": {"cat": 4, "dog": 6}}


def table(header, row, more="", only=None):
    lines = [
        row.format(n=n, site=site, label=label, y=int(label == "dog"))
        for n, site, label in ROWS
        if only in (None, site)
    ]
    return "\r\n".join([header, *lines, more]).lstrip().encode()


def coco(*more, rows=ROWS, box=None, **fields):
    images = [
        {"id": n, "file_name": f"{n}.png", "width": 32}
        | {key: text.format(site=site, pair=n // 2) for key, text in fields.items()}
        for n, site, _ in [*rows, *([(10, "north", "")] if more else [])]
    ]
    marks = [
        {"image_id": str(n), "category_id": 7 + (label == "dog")} | ({"bbox": box} if box else {})
        for n, _, label in [*rows, *((10, "", label) for label in more if label)]
    ]
    names = [{"id": 8, "name": "dog"}, {"id": 7, "name": "cat"}]
    return json.dumps({"info": {}, "images": images, "annotations": marks, "categories": names}).encode()


def task(n, site, *results, address="/data/upload/2/f8130c42-{}.png", **annotation):
    data = {"image": address.format(n), "site": site}
    predicted = [{"result": [choice("bird")]}]
    return {
        "id": n,
        "data": data,
        "annotations": [{"result": results, **annotation}],
        "predictions": predicted,
    }


def choice(*names):
    return {"from_name": "animal", "type": "choices", "value": {"choices": names}}


def box(name):
    return {"from_name": "label", "type": "rectanglelabels", "value": {"x": 1, "rectanglelabels": [name]}}


def tasks(*more, result=choice, **options):
    return json.dumps([*(task(n, site, result(label), **options) for n, site, label in ROWS), *more]).encode()


def studio_csv(cell):
    csv.writer(line := io.StringIO()).writerow(
        [10, 1, json.dumps(cell), "/data/upload/2/0a1b2c3d-10.png", "north"]
    )
    return table(
        "annotation_id,annotator,animal,image,site",
        "{n},1,{label},/data/upload/2/0a1b2c3d-{n}.png,{site}",
        line.getvalue(),
    )


DEPLOYMENTS = {"deployments.csv": b"deploymentID,locationName\nd-north,north\nd-south,south"}
MEDIA = {
    "media.csv": table(
        "mediaID,deploymentID,timestamp,filePath,fileName",
        "m{n},d-{site},2024-05-06T07:0{n}:00+02:00,https://example.org/f/{n}x,{n}.png",
    )
}
OBSERVED = "observationID,deploymentID,mediaID,eventID,eventStart,eventEnd,observationType,scientificName"
EVENTS = table(OBSERVED, "o{n},d-{site},,e{n},2024-05-06T05:0{n}:00Z,2024-05-06T05:0{n}:30Z,animal,{label}")
PATCHES = {
    f"patches/patient_00{n}_node_1/patch_patient_00{n}_node_1_x_64_y_96.png": content
    for n, content in enumerate(FLAT.values())
}
EXPORTS = {
    "Camera Traps": FLAT | {"labels/cct.json": coco(location="{site}")},
    "Camera Traps, in UTF-16": FLAT | {"a.json": coco(location="{site}").decode().encode("utf-16")},
    "Camera Traps, over tidy folders": sites("{domain}/card{label}/{number}.png")
    | {"a.json": coco(location="{site}")},
    "Camera Traps, with a few of its pictures": FLAT
    | {"a.json": coco(rows=[*((n, "east", "cat") for n in range(20, 60)), *ROWS], location="{site}")},
    "COCO for each site": BY_SITE
    | {f"{site}.json": coco(rows=[r for r in ROWS if site in r]) for site in SITE_COUNTS},
    "Label Studio": BY_SITE | {"export.json": tasks()},
    "Label Studio, with its copies": sites("images/f8130c42-{number}.png") | {"export.json": tasks()},
    "Label Studio, of local files": sites("my pets/{number}.png")
    | {"export.json": tasks(address="/data/local-files/?d=my%20pets/{}.png")},
    "Label Studio, which changed the names": sites("pet ({number}).png")
    | {"export.json": tasks(address="/data/upload/2/f8130c42-pet_{}.png")},
    "Label Studio's JSON-MIN": FLAT
    | {
        "a.json": json.dumps(
            [{"image": f"s3://b/images/{n}.png", "site": s, "pet": c, "annotation_id": n} for n, s, c in ROWS]
        ).encode()
    },
    "Label Studio's CSV and JSON": FLAT | {"a.csv": studio_csv("").rsplit(b"\n10,", 1)[0], "a.json": tasks()},
    "Camtrap DP, by picture": FLAT
    | DEPLOYMENTS
    | MEDIA
    | {"observations.csv": table(OBSERVED, "o{n},d-{site},m{n},,,,animal,{label}")},
    "Camtrap DP, by event": FLAT | DEPLOYMENTS | MEDIA | {"observations.csv": EVENTS},
    "Timelapse": sites("{domain}/visit {label}/{number}.png")
    | {
        "TimelapseData.csv": table(
            "RootFolder,File,RelativePath,Species", "all,{n}.png,{site}\\visit {label},{label}"
        )
    },
    "a column of folders": {f"{n}/a.png": content for n, content in enumerate(FLAT.values())}
    | {"t.csv": table("folder,file,site,label", "{n},a.png,{site},{label}")},
    "lists that only number tidy folders": sites()
    | {f"{site}_train.txt": table("", "{site}/{label}/{n}.png {y}", only=site) for site in SITE_COUNTS},
    "lost zeros": sites("img/{number:05}.png") | {"t.csv": table("id,site,label", "{n}.0,{site},{label}")},
    "halves with the same ids": sites("train/{number}.png")
    | {"test/1.png": picture("green"), "train.csv": table("id,site,label", "{n},{site},{label}")},
}
NUMBERED_EXPORTS = {
    "lists": sites("my {domain}/{number}.png")
    | {
        f"{site}_{half}.txt": table("", "my {site}/{n}.png {y}", only=site)
        for site in NUMBERED
        for half in ("train", "val")
    },
    "WILDS patches": PATCHES
    | {
        "metadata.csv": table(
            ",patient,node,x_coord,y_coord,tumor,slide,center", "{n},{n},1,64.0,96,{y},{n},{site}"
        )
    },
    "WILDS backgrounds": sites("{label}/{number}.png")
    | {"metadata.csv": table("img_id,img_filename,y,split,place", "{n},{label}/{n}.png,{y},0,{site}")},
    "WILDS camera traps": FLAT
    | {
        "metadata.csv": table(
            "location_remapped,location,sequence_remapped,y,filename", "{site},9,{n},{y},{n}.png"
        )
    },
    "WILDS, cut down": FLAT | {"metadata.csv": table("filename,y,location", "{n}.png,{y},{site}")},
    "WILDS cells": sites("images/{domain}/Plate1/B0{number}_s2.png")
    | {"metadata.csv": table("experiment,plate,well,site,sirna_id", "{site},1,B0{n},2,{y}")},
}


def says(found, pattern):
    return any(re.search(pattern, warning) for warning in found["warnings"])


@pytest.mark.parametrize("kind", [*EXPORTS, *NUMBERED_EXPORTS])
def test_each_export_gives_the_same_counts(kind, read):
    assert read((EXPORTS | NUMBERED_EXPORTS)[kind])["counts"] == (
        SITE_COUNTS if kind in EXPORTS else NUMBERED
    )


@pytest.mark.parametrize(
    ("kind", "name"), [("Label Studio", "export.json"), ("Camtrap DP, by event", "observations.csv")]
)
def test_an_export_can_be_given_by_its_own_path(kind, name, tmp_path):
    assert inspect(write_folder(tmp_path / "a", EXPORTS[kind]) / name)["counts"] == SITE_COUNTS


def test_a_sequence_is_a_group_and_other_columns_can_be_chosen(read):
    files = FLAT | {"a.json": coco(location="{site}", seq_id="{site}{pair}", camera="x")}
    found = read(files)
    assert len({*open_dataset(found["id"]).pool.groups}) == 6
    assert found["origins"]["domain"] == "the column “location” of a.json"
    assert [*read(files, domain_column="camera")["counts"]] == ["x"]


def test_halves_of_coco_are_one_site(read):
    files = FLAT | {
        "instances_train2017.json": coco(rows=ROWS[:7]),
        "instances_val2017.json": coco(rows=ROWS[7:]),
    }
    assert read(files)["counts"] == ONE_SITE


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ({"a.json": coco("cat", "dog", location="{site}")}, "different classes: “cat” and “dog”"),
        ({"a.json": coco("", location="{site}")}, "no label"),
        ({"a.json": tasks(task(10, "north", choice("cat", "dog")))}, "different classes"),
        (
            {"a.json": tasks(task(10, "north", choice("cat")), task(10, "north", choice("dog")))},
            "different classes",
        ),
        ({"a.json": tasks(task(10, "north", box("cat")))}, "no label"),
        ({"a.json": tasks(task(10, "north", choice("cat"), was_cancelled=True))}, "no label"),
        ({"a.csv": studio_csv({"choices": ["cat", "dog"]})}, "different classes"),
        (
            {"a.csv": table("file,site,label", "{n},{site},{label}", "10,north,cat\n10,north,dog")},
            "different classes",
        ),
        (
            {"a.csv": table("file,site,label", "{n},{site},{label}", "10,north,cat\n10,south,cat")},
            "different sites",
        ),
    ],
    ids=range(9),
)
def test_a_picture_without_just_one_class_is_left_out_and_named(labels, reason, read):
    found = read(FLAT | EXTRA | labels)
    (skipped,) = found["skipped"]
    assert found["counts"] == SITE_COUNTS and reason in skipped["reason"] and says(found, "images/10.png")


@pytest.mark.parametrize(
    "labels",
    [
        {"a.json": coco(box=[1, 2, 3, 4], location="{site}")},
        {"a.json": tasks(result=box)},
        {"a.csv": table("filename,site,class,xmin", "{n},{site},{label},1\n{n},{site},{label},9")},
    ],
    ids=range(3),
)
def test_a_class_that_comes_from_boxes_is_said_to(labels, read):
    found = read(FLAT | labels)
    assert found["counts"] == SITE_COUNTS and says(found, "classes of boxes")


def test_camtrap_keeps_blanks_and_refuses_times_that_a_spreadsheet_changed(read):
    files = FLAT | DEPLOYMENTS | MEDIA
    assert read(files | {"observations.csv": EVENTS.replace(b"animal,dog", b"blank,")})["classes"] == [
        "blank",
        "cat",
    ]
    with pytest.raises(LabError, match=r"“06\.05\.2024T05:00:00Z” is not a time"):
        read(files | {"observations.csv": EVENTS.replace(b"2024-05-06", b"06.05.2024")})


@pytest.mark.parametrize(
    "row", ["images/{n}.png,{label}", "{label};{n}.png", "{n}\t{label}", "{n}.png {label}"]
)
def test_a_table_without_a_header_loses_no_row(row, read):
    assert read(FLAT | {"train.txt" if " " in row else "train.csv": table("", row)})["counts"] == ONE_SITE


def test_of_several_columns_without_a_header_the_user_chooses(read):
    files = FLAT | {"t.csv": table("", "{n}.png,{label},{site}")}
    with pytest.raises(LabError, match="Choose the column"):
        read(files)
    assert read(files, label_column="column 2", domain_column="column 3")["counts"] == SITE_COUNTS


@pytest.mark.parametrize(
    ("others", "reason"),
    [
        ({"sample_submission.csv": table("file,site,label", "{n},{site},cat")}, "made up"),
        ({"old.csv": table("file,label", "{n}.png,{label}")}, "The folders give the classes"),
        ({"scores.csv": table("file,age", "{n}.png,3")}, "None of its columns"),
        ({"gone.csv": table("file,label", "x{n}.png,{label}")}, "name none of these pictures"),
        ({"cut.json": coco()[:90]}, "cut short"),
        ({"via.json": b'{"0.png17": {"filename": "0.png", "regions": []}}'}, "may hold labels"),
        ({"labels.npy": b"x"}, "may hold labels"),
        ({"annotations.xml": b"<annotations/>"}, "may hold labels"),
        ({f"yolo/{n}.txt": b"0 0.5 0.5 0.1 0.1" for n in range(10)}, "9 such files.*for each picture"),
    ],
    ids=range(9),
)
def test_what_looks_like_labels_and_is_not_used_is_named(others, reason, read):
    found = read(sites() | others | {"README.txt": b"See 0.png", "settings.json": b"{}"})
    (warning,) = (one for one in found["warnings"] if one.startswith("Not used"))
    assert found["counts"] == SITE_COUNTS and re.search(f"{min(others)}.*{reason}", warning)


def test_broken_labels_do_not_leave_the_sites_to_be_read_as_classes(read):
    with pytest.raises(LabError, match=r"cut short.*--table none"):
        read(BY_SITE | {"export.json": tasks()[:-9]})

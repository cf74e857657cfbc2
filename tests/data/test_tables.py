import io
import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.imports import library
from sda_lab.core.data.splits import split
from tests.files import SITE_COUNTS, hugging_face_table, picture, sites, write_folder, write_zip

FILES = {f"img/{name.split('/')[2]}": content for name, content in sites().items()}
ROWS = [(f"img/{name.split('/')[2]}", *name.split("/")[:2]) for name in sites()]


def text(header="path,domain,label", row="{0},{1},{2}", ending="\n"):
    return ending.join([header, *(row.format(*one, one[0][4:]) for one in ROWS), ""])


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "data", FILES)


def saved(folder, content, name="table.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        text(),
        "\ufeff" + text("Image;DOMAIN;Label", "{0};{1};{2}", "\r\n"),
        text("sep=;\nlabel;path;domain", "{2};{0};{1}"),
        text("Our slides, 2026\t\t\n\t\t\npath\tdomain\tlabel", "{0}\t{1}\t{2}\n\t\t"),
        text(",path , domain, label,,", '7,"{0}", {1} , {2},,', "\r"),
        text(row="IMG\\{3},{1},{2}"),
        text(row="C:\\Users\\me\\data\\img\\{3},{1},{2}"),
        text(row="D:\\{1}\\img\\{3},{1},{2}"),
        text(row="./{0},{1},{2}"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("zipped", [False, True])
def test_a_table_as_people_save_it(content, zipped, folder, tmp_path):
    files = {f"wrap/{name}": one for name, one in (FILES | {"table.csv": content.encode()}).items()}
    found = inspect(write_zip(tmp_path / "a.zip", files) if zipped else saved(folder, content))
    assert (found["counts"], found["skipped"]) == (SITE_COUNTS, [])


def test_a_workbook_with_notes_first_and_numbers_for_labels(folder):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes", "on", "this", "study"])
    sheet = workbook.create_sheet()
    for row in [
        ["Slides"],
        [],
        ["Path", "Origin", "Label"],
        *([path, site, int(label == "dog")] for path, site, label in ROWS),
    ]:
        sheet.append(row)
    workbook.save(folder / "table.xlsx")
    with pytest.raises(LabError, match=r"holds the site \(--domain-column\).*“Origin”"):
        inspect(folder / "table.xlsx")
    assert inspect(folder, domain_column="origin")["counts"] == {
        "north": {"0": 3, "1": 2},
        "south": {"0": 1, "1": 4},
    }


def test_a_sheet_for_each_site_is_read_and_a_hidden_one_is_not(folder):
    workbook = openpyxl.Workbook()
    for title in ("old", "north", "south"):
        sheet = workbook.create_sheet(title)
        rows = (
            [(path, "old", "old") for path, *_ in ROWS]
            if title == "old"
            else [row for row in ROWS if title in row]
        )
        for row in [("path", "domain", "label"), *rows]:
            sheet.append(row)
    workbook["old"].sheet_state = "hidden"
    workbook.save(folder / "table.xlsx")
    assert inspect(folder / "table.xlsx")["counts"] == SITE_COUNTS


def test_bad_rows_are_listed_and_na_is_a_name(folder):
    extra = "img/gone.png,north,cat\nimg/0.png,north,cat\n,north,cat\nimg/x.png,north,\n"
    (folder / "img" / "x.png").write_bytes(picture("red"))
    found = inspect(saved(folder, text().replace("south", "NA", 5) + extra))
    assert found["counts"] == {"north": SITE_COUNTS["north"], "NA": SITE_COUNTS["south"]}
    assert [one["file"] for one in found["skipped"]] == ["img/gone.png", "row 14", "img/x.png"]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (text().replace("dog", "、犬").encode("cp932"), "t.csv", "neither Unicode nor Western.*--encoding"),
        (text().replace("dog", "dog, large"), "t.csv", "Row 5 .* more cells"),
        (text("path,label,label,domain", "{0},{2},x,{1}"), "t.csv", "two columns called “label”"),
        (text(row="old/{3},{1},{2}"), "t.csv", "No row of t.csv leads to a picture"),
        ("path,domain,label\n", "t.csv", "no rows"),
        ("", "t.csv", "empty"),
        (text().replace("dog", '"dog', 1), "t.csv", "never closed"),
        ("junk", "t.xlsx", "Cannot read t.xlsx"),
        ("junk", "t.parquet", "Cannot read t.parquet"),
    ],
    ids=range(9),
)
def test_a_table_that_cannot_be_read_says_why(content, name, cause, folder):
    with pytest.raises(LabError, match=cause):
        inspect(saved(folder, content, name))


def test_of_two_tables_the_user_chooses(folder):
    saved(folder, text(), "all.csv"), saved(folder, text().replace("dog", "cat"), "old.csv")
    with pytest.raises(LabError, match=r"all\.csv and old\.csv"):
        inspect(folder)
    assert inspect(folder, table="all.csv")["counts"] == SITE_COUNTS


@pytest.mark.parametrize("way", ["zip", "upload"])
def test_an_uploaded_table_reaches_nothing_outside(way, tmp_path):
    secret = saved(tmp_path, picture("green"), "secret.png")
    escapes = [secret, "../secret.png", "../" * 4 + "secret.png", "../" * 20 + str(secret)]
    files = FILES | {"t.csv": (text() + "".join(f"{path},north,cat\n" for path in escapes)).encode()}
    if way == "zip":
        found = inspect(write_zip(tmp_path / "a.zip", files))
    else:
        uploads = [
            (name, io.BytesIO(content)) for name, content in (files | {"../../../../out.txt": b"x"}).items()
        ]
        found = inspect(library.add_upload(uploads).id)
    assert found["counts"] == SITE_COUNTS and len(found["skipped"]) == len(escapes)
    assert not (tmp_path / "out.txt").exists()


def test_a_group_is_never_split(folder):
    rows = "".join(f"{','.join(row)},p{number // 2}\n" for number, row in enumerate(ROWS))
    table = saved(folder, f"path,domain,label,Patient\n{rows}")
    found = inspect(table, group_column="patient")
    assert "several sites: 1 group. It is “p2”." in found["warnings"][-1]
    for seed in range(20):
        train, validation = split(open_dataset(found["id"]).pool, 0.3, np.random.default_rng(seed))
        assert len(validation) and not set(train.rows // 2) & set(validation.rows // 2)


def test_parquet_shards_as_hugging_face_writes_them(tmp_path):
    table = hugging_face_table(sites())
    pq.write_table(table.slice(0, 7), tmp_path / "train-0.parquet", row_group_size=3)
    pq.write_table(table.slice(7), tmp_path / "train-1.parquet")
    shards = {path.name: path.read_bytes() for path in tmp_path.glob("*.parquet")}
    plain = inspect(write_folder(tmp_path / "plain", sites()))
    for path in (write_folder(tmp_path / "shards", shards), write_zip(tmp_path / "shards.zip", shards)):
        found = inspect(path)
        assert (found["counts"], found["mean_rgb"]) == (SITE_COUNTS, plain["mean_rgb"])
    assert inspect(tmp_path / "train-0.parquet")["images"] == 7


def test_parquet_with_bare_bytes_gaps_or_paths(folder):
    paths, domains, labels = map(list, zip(*ROWS, strict=True))
    columns = {
        "Scan": [*FILES.values(), None, b"x"],
        "domain": [*domains, "north", None],
        "label": [*labels, "cat", "cat"],
    }
    pq.write_table(pa.table(columns), folder / "bytes.parquet")
    found = inspect(folder / "bytes.parquet")
    assert found["counts"] == SITE_COUNTS and "no picture in this row" in json.dumps(found["skipped"])
    pq.write_table(pa.table({"path": paths, "domain": domains, "label": labels}), folder / "paths.parquet")
    assert inspect(folder / "paths.parquet")["counts"] == SITE_COUNTS

"""Tables and file names as laboratories write them. All hold the same ten pictures."""

import io
import json

import openpyxl
import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data import limits
from sda_lab.core.data.imports import naming
from sda_lab.core.data.unlabelled import open_pictures
from tests.files import SITE_COUNTS, picture, sites, write_folder, write_zip

ROWS = [(number, *name.split("/")[:2]) for number, name in enumerate(sites())]
FLAT = sites("img/{number}.png")


def table(header, row, only=None, encoding="utf-8"):
    lines = [
        row.format(n=number, site=site, label=label, cat=int(label == "cat"), dog=int(label == "dog"))
        for number, site, label in ROWS
        if only in (None, site)
    ]
    return "\r\n".join([header, *lines]).lstrip().encode(encoding)


def workbook(sheets):
    book = openpyxl.Workbook()
    for title, content in sheets.items():
        sheet = book.create_sheet(title)
        for line in content.decode().splitlines():
            sheet.append(line.split(","))
    book.save(file := io.BytesIO())
    return file.getvalue()


def for_each_site(name, row="{n}.png,{label}", header="file,label"):
    return {name.format(site=site): table(header, row, site) for site in SITE_COUNTS}


def split_in_two(content):
    header, *lines = content.splitlines(keepends=True)
    return {"train.csv": b"".join([header, *lines[:7]]), "test.csv": b"".join([header, *lines[7:]])}


JSON_ROW = '{{"file_name": "{n}.png", "site": "{site}", "label": "{label}", "boxes": {{"a": [1]}}}}'
LAYOUTS = {
    "no folder": FLAT | {"t.csv": table("file,domain,label", "{n}.PNG,{site},{label}")},
    "no extension": FLAT | {"meta/t.csv": table("image_id,centre,dx", "{n},{site},{label}")},
    "a folder but no extension": FLAT | {"t.csv": table("path,domain,label", "img\\{n},{site},{label}")},
    "one-hot": FLAT | {"t.csv": table("file;site;age;cat;dog", "{n}.png;{site};{n};{cat},0;{dog},0")},
    "pandas' dummies": FLAT | {"t.csv": table("file,site,label_cat,label_dog", "{n},{site},{cat}.0,{dog}.0")},
    "one-hot, with a stray cell": FLAT
    | {
        "t.csv": table("file,site,cat,dog,remark", "{n},{site},{cat},{dog},").replace(
            b"0,north,1,0,", b"0,north,1,#N/A,blurred"
        )
    },
    "JSON Lines": FLAT | {"img/metadata.jsonl": table("", JSON_ROW + "\n")},
    "own headings": FLAT
    | {"t.xlsx": workbook({"a": table("File name,Hospital ID,Diagnosis", "{n},{site},{label}")})},
    "Unicode text": FLAT
    | {
        "t.txt": table("file\tdomain\tlabel", "{n}\t{site}\t{label}", encoding="utf-16"),
        "README.txt": b"Hello",
    },
    "a table in each folder": sites("all/{domain}/img/{number}.png") | for_each_site("all/{site}/labels.csv"),
    "a table named for each": FLAT | for_each_site("labels_{site}_2026.csv"),
    "a table that names each": FLAT | for_each_site("{site}!.csv", "{n},{site},{label}", "file,site,label"),
    "a sheet for each": FLAT | {"t.xlsx": workbook(for_each_site("{site}"))},
    "a table for each split": FLAT | split_in_two(table("file,site,label", "{n},{site},{label}")),
    "namesakes at each site": FLAT
    | {"south/0.png": picture("red"), "north/0.png": picture("red")}
    | {"t.csv": table("file,site,label", "{n},{site},{label}")},
    "unrelated": sites() | {"notes.csv": b"day,remark\n3,caf\xe9", "broken.xlsx": b"x", "empty.csv": b""},
    "unrelated, with numbers": sites() | {"patients.csv": table("id,hospital,diagnosis", "{n},x,y")},
    "unrelated, with the headings": sites() | {"old.csv": table("file,domain,label", "gone{n}.png,x,y")},
    "credits": sites() | {"credits.csv": table("file,source,category", "{n}.png,web,photo")},
    "beside another table": FLAT
    | {"t.csv": table("file,site,label", "{n},{site},{label}"), "notes.csv": b"day,remark\n1,x"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_counts(layout, tmp_path):
    for path in (
        write_folder(tmp_path / "a", LAYOUTS[layout]),
        write_zip(tmp_path / "a.zip", LAYOUTS[layout]),
    ):
        found = inspect(path)
        assert (found["counts"], found["skipped"]) == (SITE_COUNTS, [])


def test_a_table_given_by_its_path_finds_bare_names_below_it(tmp_path):
    assert inspect(write_folder(tmp_path / "a", LAYOUTS["no folder"]) / "t.csv")["counts"] == SITE_COUNTS


@pytest.mark.parametrize(
    ("word", "codec", "encoding"),
    [("ü–", "cp1252", None), ("東京", "cp932", "shift-jis"), ("Łó", "utf-16", None)],
)
def test_tables_that_are_not_utf8(word, codec, encoding, tmp_path):
    files = FLAT | {"t.csv": table("file,site,label", "{n}," + word + "{site},{label}", encoding=codec)}
    found = inspect(write_zip(tmp_path / "a.zip", files), encoding=encoding)
    assert found["counts"] == {word + site: counts for site, counts in SITE_COUNTS.items()}
    assert ("read as Western" in found["warnings"][-1]) == (codec == "cp1252")


def test_two_files_of_one_name_are_asked_about(tmp_path):
    folder = write_folder(tmp_path / "a", LAYOUTS["no extension"] | {"old/3.png": picture("black")})
    with pytest.raises(LabError, match=r"Row 5 .* img/3.png and old/3.png. Which .*--image-folder"):
        inspect(folder)
    assert inspect(folder, image_folder="IMG")["counts"] == SITE_COUNTS
    (folder / "img/3.tif").write_bytes(picture("red"))
    with pytest.raises(LabError, match="Write the extensions"):
        inspect(folder, image_folder="img")


def test_a_sites_table_does_not_take_another_sites_file(tmp_path):
    files = dict(LAYOUTS["a table in each folder"])
    files["all/south/img/0.png"] = files.pop("all/north/img/0.png")
    assert [one["file"] for one in inspect(write_zip(tmp_path / "a.zip", files))["skipped"]] == ["0.png"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty. It lies in all/south"), (b"file\n5.png", "south/labels.csv that holds the class")],
)
def test_a_faulty_table_of_one_site_is_not_passed_over(content, cause, tmp_path):
    with pytest.raises(LabError, match=cause):
        inspect(
            write_zip(
                tmp_path / "a.zip", LAYOUTS["a table in each folder"] | {"all/south/labels.csv": content}
            )
        )


def test_marks_that_are_not_one_class_are_skipped_or_asked_about(tmp_path):
    content = table("file,site,cat,dog", "{n},{site},{cat},{dog}").replace(b"0,north,1,0", b"0,north,1,1")
    (skipped,) = inspect(write_zip(tmp_path / "a.zip", FLAT | {"t.csv": content}))["skipped"]
    assert skipped["reason"] == "It is marked as several classes: cat and dog."
    content = table("file,site,cat,dog,checked", "{n},{site},{cat},{dog},1")
    path = write_zip(tmp_path / "b.zip", FLAT | {"t.csv": content})
    with pytest.raises(LabError, match="choose all of those"):
        inspect(path)
    assert inspect(path, label_column="cat,dog")["counts"] == SITE_COUNTS


def test_one_site_needs_no_column_but_a_column_that_may_be_the_site_is_asked_about(tmp_path):
    one_site = {"ours": {"cat": 4, "dog": 6}}
    assert (
        inspect(write_zip(tmp_path / "ours.zip", FLAT | {"t.csv": table("file,label", "{n},{label}")}))[
            "counts"
        ]
        == one_site
    )
    files = sites("{label}/{number}.png") | {"notes.csv": b"day,remark\n1,x"}
    assert inspect(write_folder(tmp_path / "ours", files))["counts"] == one_site
    files = sites("{domain}/{number}.png") | {"t.csv": table("file,label", "{n},{label}")}
    assert "--domain-part folder" in inspect(write_zip(tmp_path / "ours.zip", files))["warnings"][-1]
    for header in ("file,label,where,age", "file,label,site,hospital"):
        path = write_zip(tmp_path / "ours.zip", FLAT | {"t.csv": table(header, "{n},{label},{site},x")})
        with pytest.raises(LabError, match=r"--domain-column.*choose none"):
            inspect(path)
    assert inspect(path, domain_column="none")["counts"] == one_site


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.xlsx"])
def test_too_many_rows_are_refused_before_any_file_is_looked_for(name, tmp_path, monkeypatch):
    text = table("file,site,label", "{n},{site},{label}\n,,")
    content = {"t.csv": text, "t.jsonl": table("", JSON_ROW + "\n"), "t.xlsx": workbook({"a": text})}[name]
    path = write_zip(tmp_path / "a.zip", FLAT | {name: content})
    with monkeypatch.context() as patched:
        patched.setattr(limits, "MAX_IMAGES", 9)
        patched.setattr("sda_lab.core.data.imports.tables.listed", None)
        with pytest.raises(LabError, match="more than 9 pictures"):
            inspect(path)
    monkeypatch.setattr(limits, "MAX_IMAGES", 10)
    assert inspect(path)["images"] == 10


@pytest.mark.parametrize(
    ("pattern", "more", "options"),
    [
        ("{domain}_{label}-{number}.png", {}, {"domain_part": 1, "label_part": -2}),
        ("x/{label}/a-b_{domain}_{number}.png", {}, {"domain_part": 2, "part_separator": "_"}),
        ("{domain}/img/{number} {label}.png", {}, {"label_part": "2"}),
        ("{domain}/{number}.png", {"t.csv": table("file,label", "{n},{label}")}, {"domain_part": "folder"}),
    ],
)
def test_parts_of_a_name(pattern, more, options, tmp_path):
    assert inspect(write_zip(tmp_path / "a.zip", sites(pattern) | more), **options)["counts"] == SITE_COUNTS


def test_spellings_are_pointed_out_and_merged(tmp_path, cli):
    files = {
        name.replace("h/dog", "h/Tumour" if "north" in name else "h/tumor"): one
        for name, one in sites().items()
    }
    path = write_zip(tmp_path / "a.zip", files)
    assert "“tumor” and “Tumour”. If they mean the same" in " ".join(inspect(path)["warnings"])
    flags = ["--rename-class", "tumor=Tumour", "--rename-domain", "north=N", "--rename-domain", "east=E"]
    found = json.loads(cli("inspect", path, "--json", *flags)[1])
    assert found["counts"] == {"N": {"cat": 3, "Tumour": 2}, "south": {"cat": 1, "Tumour": 4}}
    assert found["warnings"][-1] == "There is no site “east” to rename."
    assert inspect(path, rename_class={"tumor": "Tumour"})["classes"] == ["cat", "Tumour"]
    again = naming.merged((("tumor", "Tumour"),), ["Tumour"], "ill")
    assert inspect(path, rename_class=again)["classes"] == ["cat", "ill"]


@pytest.mark.parametrize(("given", "count"), [("", 10), ("img/3.png", 1), ("list.csv", 5)])
def test_loose_pictures_need_no_names(given, count, tmp_path):
    folder = write_folder(tmp_path / "a", FLAT | {"list.csv": table("Scan", "{n}", "north")})
    with open_pictures(folder / given) as pictures:
        contents = [fetch() for fetch in pictures.fetch(range(len(pictures)))]
    assert len(contents) == count and {*contents} <= {*FLAT.values()}

import unicodedata

import pytest

from sda_lab import LabError, inspect
from sda_lab.core.data import limits
from sda_lab.core.data.catalogue import open_dataset
from tests.files import COLOURS, SITE_COUNTS, picture, sites, write_folder, write_zip

CLUTTER = {
    "__MACOSX/north/cat/._0.png": b"x",
    "north/cat/._0.png": b"x",
    "north/.ipynb_checkpoints/0-checkpoint.png": picture("white"),
    "north/cat/Thumbs.db": b"x",
    ".DS_Store": b"x",
    "README.txt": b"x",
}


@pytest.fixture(params=["folder", "zip"])
def save(request, tmp_path):
    if request.param == "zip":
        return lambda files: write_zip(tmp_path / "Mine.ZIP", files)
    return lambda files: write_folder(tmp_path / "Mine", files)


@pytest.mark.parametrize(
    ("pattern", "layout"),
    [
        ("{domain}/{label}/{number}.png", "domain/class"),
        ("export/2026/data/{domain}/{label}/{number}.PNG", "domain/class"),
        ("{label}/{domain}/{number}.png", "class/domain"),
        ("{domain}/{domain}/{label}/{number}.png", "domain/class"),
        ("all/{domain}/train/{label}/{number}.png", "domain/class"),
        ("{domain}/{label}/images/{number}.png", "domain/class"),
        ("test/{domain}/{label}/{number}.png", "domain/class"),
        ("all/{domain}/p{number}/{label}/x.png", "domain/group/class"),
    ],
)
def test_layouts_with_clutter(pattern, layout, save):
    found = inspect(save(sites(pattern) | CLUTTER), layout=layout)
    assert (found["images"], found["counts"], found["skipped"]) == (10, SITE_COUNTS, [])
    for domain, colour in COLOURS.items():
        assert found["mean_rgb"][domain] == pytest.approx([level / 255 for level in colour], abs=0.002)


def test_strays_are_listed_and_one_domains_extra_folders_are_not_classes(save):
    files = {f"all/{name.replace('south/', 'south/south/')}": content for name, content in sites().items()}
    files["all/north/cat/later/9.png"] = files.pop("all/north/cat/0.png")
    strays = {"logo.png": picture("red"), "all/north/cat/bad.jpg": b"no", "all/north/dog/phone.HEIC": b"no"}
    found = inspect(save(files | strays))
    assert found["counts"] == SITE_COUNTS
    assert {one["file"] for one in found["skipped"]} == set(strays)


def test_a_level_that_could_mean_several_things_is_asked_about(save):
    with pytest.raises(LabError, match=r"3 folders deep.*domain/class/group"):
        inspect(save(sites("{domain}/{label}/patient{number}/x.png")))


@pytest.mark.parametrize(
    ("folders", "counts", "words"),
    [
        (
            "A/train/cat A/train/dog B/train/cat B/train/dog A/test",
            {"A": ["cat", "dog"], "B": ["cat", "dog"]},
            "",
        ),
        ("A/car A/train B/car B/train", {"A": ["car", "train"], "B": ["car", "train"]}, ""),
        ("A/train/cat A/test/cat B/train/cat B/test/cat", {"A": ["cat"], "B": ["cat"]}, "only one class"),
        ("A/cat B/cat C/train/cat C/test/cat D/images/cat", {name: ["cat"] for name in "ABCD"}, ""),
        ("all/train/cat all/test/cat", {"all": ["cat"]}, "only one site"),
        ("A/cat B/cat A/cat/old B/cat/old", {"A": ["cat"], "B": ["cat"]}, "masks or rejects"),
    ],
)
def test_splits_and_uneven_folders(folders, counts, words, save):
    found = inspect(
        save({f"{name}/a.png": picture("red", mark) for mark, name in enumerate(folders.split())})
    )
    assert {domain: list(row) for domain, row in found["counts"].items()} == counts
    assert words in " ".join(found["warnings"])


def test_a_domain_left_in_its_zip_is_mentioned(save):
    assert "1 × .zip" in inspect(save(sites() | {"east.zip": b"x"}))["warnings"][-1]


@pytest.mark.parametrize(("prefix", "domain"), [("", "Mine"), ("wrap/north/", "north")])
def test_one_domain_is_shown_and_sda_says_why_it_needs_two(prefix, domain, save, cli):
    path = save(sites(prefix + "{label}/{number}.png"))
    found = inspect(path)
    assert list(found["counts"]) == [domain] and "SDA needs at least two" in found["warnings"][0]
    status, _, message = cli("select", path)
    assert status == 2 and "telling them apart" in message


def test_names_in_any_script_and_a_missing_class_shift_no_label(save):
    names = ["東京/café", f"Київ/{unicodedata.normalize('NFD', 'café')}", "Київ/10", "東京/2", "Київ/2"]
    found = inspect(
        save({f"{name}/صورة.png": picture((0, 50 * place, 0)) for place, name in enumerate(names)})
    )
    assert found["counts"] == {"Київ": {"2": 1, "10": 1, "café": 1}, "東京": {"2": 1, "café": 1}}
    data = open_dataset(found["id"])
    greens = {
        int(pixels[1, 9, 9]): data.class_names[label]
        for pixels, label in zip(data.pool.pixels(), data.pool.labels, strict=True)
    }
    assert greens == {0: "café", 50: "café", 100: "10", 150: "2", 200: "2"}


def test_zips_of_macos_and_of_windows(tmp_path):
    path = write_zip(tmp_path / "a.zip", sites("{domain}??\\{label}\\{number}.png"))
    path.write_bytes(path.read_bytes().replace(b"h??\\", "hé\\".encode()))  # UTF-8, with no flag to say so
    assert inspect(path)["counts"] == {f"{domain}é": counts for domain, counts in SITE_COUNTS.items()}


def test_a_zip_writes_nowhere(tmp_path):
    (tmp_path / "in").mkdir()
    path = write_zip(tmp_path / "in" / "a.zip", sites("../../{domain}/{label}/{number}.png"))
    assert inspect(path)["counts"] == SITE_COUNTS
    assert not list(tmp_path.rglob("*.png")) and not (tmp_path.parent / "north").exists()


def test_a_link_in_a_circle_ends(tmp_path):
    folder = write_folder(tmp_path / "data", sites())
    (folder / "north" / "cat" / "again").symlink_to(folder)
    assert inspect(folder)["counts"] == SITE_COUNTS


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("MAX_IMAGES", 9, "more than 9 pictures"), ("MAX_BYTES", 500, "unpacked")]
)
def test_past_a_limit_nothing_is_decoded_or_kept(limit, value, words, save, monkeypatch, home):
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.setattr("sda_lab.core.data.imports.cache.Pictures", None)
    with pytest.raises(LabError, match=words):
        inspect(save(sites()))
    assert not list((home / "datasets").iterdir())


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": b"x"}, "No pictures were found"),
        ({"a.png": picture("red")}, "not sorted into folders"),
        ({"a/b/c.png": b"x"}, "None of the pictures can be used"),
    ],
)
def test_nothing_usable(files, cause, save):
    with pytest.raises(LabError, match=cause):
        inspect(save(files))


def test_half_a_zip(tmp_path):
    path = write_zip(tmp_path / "a.zip", sites())
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(LabError, match="partly copied"):
        inspect(path)

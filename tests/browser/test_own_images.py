import os
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.files import picture, sites, tiff, tinted_files, write_folder, write_tar, write_zip

TRAINING = 300_000


def upload(page, path):
    page.locator("[class*=st-key-file_] input[type=file]").set_input_files(path)


def choose(page, box, option):
    page.get_by_role("combobox", name=box).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_from_a_zip_to_a_recipe_a_model_and_a_prediction(page, worker, tmp_path):
    files = {name.replace("red/", "<b>red*!/"): one for name, one in tinted_files().items()}
    page.goto("/data")
    upload(page, write_zip(tmp_path / "Our digits.zip", files | {"blue/one/broken.jpg": b"no"}))
    expect(page.get_by_role("heading", name="120 pictures, 3 sites, 2 classes")).to_be_visible()
    expect(page.locator(".st-key-counts")).to_contain_text("<b>red*!")
    page.get_by_text("Not used: 1 file").click()
    expect(page.get_by_text("blue/one/broken.jpg")).to_be_visible()

    page.get_by_role("button", name="Run SDA on these").click()
    expect(page.locator(".st-key-samples .row").first).to_contain_text("<b>red*!left out")
    page.goto(f"{page.url}&seeds=1&size=16&candidates=hue,vflip&rule=guarded")
    page.get_by_role("button", name="Run SDA").click()
    expect(page.get_by_text("The trained model, up close")).to_be_visible(timeout=TRAINING)
    page.get_by_text("Which classes it gets right").click()
    expect(page.locator(".st-key-by_class")).to_contain_text("<b>red*! (left out)")
    expect(page.locator(".st-key-confusion")).to_contain_text("100%")

    content = next(one for name, one in files.items() if "/zero/" in name)
    page.locator(".st-key-new_picture input").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": content}
    )
    expect(page.locator(".st-key-prediction")).to_contain_text(re.compile(r"zero: [5-9]\d%"), timeout=90_000)
    with page.expect_download() as download:
        page.get_by_role("button", name="Model", exact=True).click()
    assert '"hue"' in zipfile.ZipFile(download.value.path()).read("recipe.json").decode()


def test_columns_are_chosen_and_the_data_set_is_renamed_and_deleted(page, tmp_path):
    rows = "".join(f"{number}.png;{';'.join(name.split('/')[:2])}\n" for number, name in enumerate(sites()))
    files = sites("{number}.png") | {"list.csv": f"Scan;Origin;Label\n{rows}".encode()}
    page.goto("/data")
    page.get_by_role("tab", name="On this computer").click()
    page.get_by_role("textbox").fill(f'"{write_folder(tmp_path / "scans", files)}"')
    page.get_by_role("button", name="Read it").click()
    expect(page.get_by_text("Choose the column of list.csv")).to_be_visible()
    choose(page, "Column of the picture", "Scan")
    choose(page, "Column of the site", "Origin")
    page.get_by_role("button", name="Read them this way").click()
    expect(page.get_by_role("heading", name="10 pictures, 2 sites, 2 classes")).to_be_visible()

    page.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("Pets")
    page.get_by_role("button", name="Save the name").click()
    expect(page.get_by_role("combobox", name="Pictures")).to_have_value("Pets")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this data set").click()
    expect(page.get_by_role("combobox", name="Pictures")).to_have_value("Rotated MNIST")
    assert len(list((tmp_path / "scans").iterdir())) == len(files)


def test_names_slices_merging_space_and_damage(page, server, tmp_path):
    stack = np.uint8([0, 250])[:, None, None] * np.ones((16, 16), np.uint8)
    names = [*sites("{domain}_{label}_{number}.tif"), "south_Dog_10.tif"]
    files = {name: tiff(stack + place // 3, photometric="minisblack") for place, name in enumerate(names)}
    page.goto("/data")
    upload(page, write_zip(tmp_path / "junk.zip", {"a/b/c.png": b"no"}))
    expect(page.get_by_text("None of the pictures can be used")).to_be_visible()
    assert not list((server.home / "datasets").iterdir())

    upload(page, write_tar(tmp_path / "stacks.tgz", files))
    expect(page.get_by_text("The pictures are not sorted into folders")).to_be_visible()
    choose(page, "The site is", "part 1: north, south")
    expect(page.locator(".st-key-name_preview")).to_contain_text("2 sites")
    choose(page, "The class is", "part 2: cat, dog, …")
    expect(page.locator(".st-key-name_preview")).to_contain_text("2 sites and 3 classes")
    page.get_by_role("tab", name="Stacks, channels and depth").click()
    choose(page, "Of a stack, take", "each pixel’s brightest value")
    page.get_by_role("button", name="Read them this way").click()
    expect(page.get_by_text("Each pixel takes its brightest value")).to_be_visible()

    page.get_by_text("Merge or rename classes and sites", exact=True).click()
    choose(page, "Classes to merge", "Dog")
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="Their new name").fill("dog")
    page.get_by_role("button", name="Use this name").click()
    expect(page.get_by_role("heading", name="11 pictures, 2 sites, 2 classes")).to_be_visible()

    page.get_by_text("Space on disk").click()
    page.get_by_role("button", name="Clear the caches").click()
    expect(page.get_by_text("Freed under")).to_be_visible()

    (entry,) = server.home.glob("datasets/*/entry.json")
    entry.write_text(entry.read_text()[:40])
    page.reload()
    expect(page.get_by_text("Delete it, and add its files again")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this data set").click()
    expect(page.get_by_role("combobox", name="Pictures")).to_have_value("Rotated MNIST")
    assert not entry.parent.exists()


def test_an_uploaded_folder_laid_out_by_class(page, tmp_path):
    page.goto("/data")
    page.get_by_role("tab", name="Upload a folder").click()
    folder = write_folder(tmp_path / "pets", sites("{label}/{domain}/{number}.png"))
    page.locator("[class*=st-key-folder_] input[type=file]").set_input_files(folder)
    page.get_by_role("button", name="Use these 10 files").click()
    expect(page.locator(".st-key-samples .title").first).to_contain_text("cat")
    page.get_by_text("How the files are read", exact=True).click()
    page.get_by_text("class/site:").click()
    page.get_by_role("button", name="Read them this way").click()
    expect(page.locator(".st-key-samples .title").first).to_contain_text("north")


def test_what_was_understood_a_proposal_and_pictures_to_label(page, tmp_path):
    files = sites("photos/{domain}_{label}_{number}.png") | {
        "photos/north_unlabeled_11.png": picture("green")
    }
    page.goto("/data")
    upload(page, write_zip(tmp_path / "pets.zip", files))
    expect(page.get_by_text("“Parts of file names”, under")).to_be_visible()
    expect(page.locator("[data-testid=stMain]")).not_to_contain_text("--")
    page.get_by_role("button", name=re.compile("Site: “north”")).click()
    expect(page.get_by_text("site comes from part 1")).to_be_visible()
    expect(page.locator(".st-key-understood figure").first).to_contain_text(re.compile(r"north\s+Class: cat"))
    page.get_by_role("button", name="Label those without a class").click()
    expect(page.locator(".st-key-new_pictures")).to_contain_text("1 picture")


@pytest.mark.skipif("SDA_LAB_PACS" not in os.environ, reason="SDA_LAB_PACS does not name a zip of PACS")
def test_pacs_goes_through_as_an_ordinary_upload(page):
    page.goto("/data")
    upload(page, os.environ["SDA_LAB_PACS"])
    expect(page.get_by_role("heading", name="9,991 pictures, 4 sites, 7 classes")).to_be_visible(
        timeout=120_000
    )

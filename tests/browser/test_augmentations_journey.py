import csv
import io
import json
from itertools import cycle

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from sda_lab.core.data.imports import library
from sda_lab.core.data.mnist import digits
from tests.browser.harness import downloaded, settle
from tests.files import encoded, write_zip


def turned_digits():
    """A small Rotated MNIST, on which the scoreboard's eight trainings take a third of the time."""
    images, labels = digits("train")
    rows = np.flatnonzero(np.isin(labels, (1, 4, 7)))[:400]
    files = {}
    for row, angle in zip(rows, cycle((0, 30, 60, 90))):
        turned = Image.fromarray(images[row]).rotate(angle, Image.Resampling.BILINEAR).resize((16, 16))
        files[f"at {angle}/{labels[row]}/{row}.png"] = encoded(turned)
    return library.add_upload([("Turned.zip", io.BytesIO(write_zip(io.BytesIO(), files).getvalue()))])


def pictures(page):
    return page.locator(".st-key-draws img").evaluate_all("images => images.map(image => image.src)")


def add_step(page, title):
    page.get_by_role("combobox", name="Add a step").click()
    page.keyboard.type(title)
    page.get_by_role("option", name=title).click()


def test_a_two_step_recipe_reopens_from_its_link_and_gets_a_bar(page, worker):
    page.goto(f"/augmentations?data={turned_digits().id}")
    expect(page.locator(".st-key-draws img")).to_have_count(32, timeout=90_000)
    expect(page.get_by_text("These 4 sites differ in angle.")).to_be_visible(timeout=60_000)
    add_step(page, "Blur")
    page.locator(".st-key-step_1").get_by_role("slider").nth(1).press("ArrowLeft")
    page.wait_for_url("**blur%3A0..3.9*")
    page.get_by_role("button", name="Other pictures").click()
    page.wait_for_url("**pictures=1*")
    page.get_by_role("button", name="Draw again").click()
    page.wait_for_url("**draw=1*")
    with page.expect_download() as download:
        page.get_by_text("Share, save, open or export").click()
        page.get_by_role("button", name="Recipe (JSON)").click()
    assert json.loads(download.value.path().read_text())["steps"][1]["range"] == [0, 3.9]

    reopened = page.context.new_page()
    reopened.goto(page.url)
    expect(reopened.locator(".st-key-draws img")).to_have_count(32)
    expect(reopened.locator(".st-key-step_1")).to_contain_text("Blur")
    assert pictures(reopened) == pictures(page)

    reopened.close()
    page.get_by_role("button", name="Try this recipe").click()
    expect(page.locator(".st-key-turned")).to_contain_text("Wrong, now right", timeout=120_000)
    page.reload()
    expect(page.locator(".st-key-scoreboard")).to_contain_text("Rotation + Blur 0% to 3.9%")
    table = downloaded(page.get_by_role("button", name="The board (CSV)")).read_text("utf-8-sig")
    plain, turned = (float(row["balanced_accuracy"]) for row in csv.DictReader(io.StringIO(table)))
    assert turned > plain


def test_dropped_pictures_are_previewed_and_travel_in_the_link(page):
    grey = io.BytesIO()
    Image.radial_gradient("L").resize((300, 200)).save(grey, "png")
    page.goto("/augmentations?recipe=hue")
    page.get_by_test_id("stMain").get_by_role("button", name="My pictures").click(timeout=90_000)
    page.locator(".st-key-dropped_files input[type=file]").set_input_files(
        [
            {"name": "grey.PNG", "mimeType": "image/png", "buffer": grey.getvalue()},
            {"name": "**broken**.jpg", "mimeType": "image/jpeg", "buffer": b"not a picture"},
        ]
    )
    expect(page.get_by_text("**broken**.jpg was left out")).to_be_visible()
    expect(page.locator(".st-key-draws img")).to_have_count(8)
    page.reload()
    expect(page.locator(".st-key-draws img")).to_have_count(8)
    expect(page.get_by_text("Hue does nothing to these pictures: they are grey")).to_be_visible()
    page.get_by_text("Sweep one picture").click()
    expect(page.locator(".st-key-sweep figcaption").last).to_have_text("50%")

    page.get_by_role("button", name="Back to a data set").wait_for()
    page.evaluate("history.pushState({}, '', '/data'); dispatchEvent(new PopStateEvent('popstate'))")
    page.get_by_role("button", name="Try augmentations").click()
    expect(page.locator(".st-key-draws img")).to_have_count(32)

    page.goto("/augmentations?recipe=hue+blur+noise+gamma")
    expect(page.locator(".st-key-draws img")).to_have_count(32)
    settle(page)
    page.locator(".st-key-step_0").get_by_role("button", name="Remove").click(click_count=2, delay=120)
    expect(page.locator(".st-key-step_3")).to_have_count(0)
    settle(page)
    page.locator(".st-key-step_2").get_by_role("button", name="Up").dblclick()
    page.wait_for_url("**recipe=blur%2Bgamma%2Bnoise")
    page.get_by_role("button", name="Draw again").click()
    page.wait_for_url("**recipe=blur%2Bgamma%2Bnoise&draw=1")

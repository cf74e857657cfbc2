import shutil

import openpyxl
from playwright.sync_api import expect

import sda_lab
from benchmarks.planted_shortcuts import write_world
from tests.browser.harness import downloaded
from tests.labelling.shapes import scaled, write_site


def test_label_a_site_review_it_by_key_and_use_its_model(page, server, worker, tmp_path):
    write_site(tmp_path / "lab", (20, 20, 20), 0)
    truth = write_site(tmp_path / "new", (15, 15, 15), 1, scaled(0.4, 0.4, 0.4), flat=True)
    (tmp_path / "lab/bar").rename(tmp_path / "lab/1")
    keys = {"bar": "1", "corner": "a", "ring": "b"}
    page.goto("/label?rule=paper&candidates=hflip&size=16")
    new = page.get_by_label("Pictures, zips of them, or both").locator("input")
    new.set_input_files(shutil.make_archive(tmp_path / "ward 4", "zip", tmp_path / "new"))
    expect(page.get_by_text("ward 4.zip")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(
        shutil.make_archive(tmp_path / "lab", "zip", tmp_path / "lab")
    )
    page.get_by_role("button", name="Label 45 pictures").click()
    expect(page.get_by_text("nobody knows how right")).to_be_visible(timeout=120_000)
    screen, caption = page.locator(".review"), page.locator(".review figcaption")

    def answer(key=None):
        expect(screen).to_have_attribute("aria-busy", "false")
        file = caption.inner_text()
        # A second press without a release is what a held key sends.
        for act in (page.keyboard.down, page.keyboard.down, page.keyboard.up):
            act(key or keys[truth[file]])
        return file

    first = answer("x")
    expect(page.get_by_text(f"Recorded “Cannot tell” for {first}")).to_be_visible()
    expect(page.get_by_text("After 1 answer,")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(caption).to_have_text(first)
    expect(page.get_by_text("nobody knows how right")).to_be_visible()
    expect(screen.get_by_role("button", name="Yes, it is")).to_be_visible()
    answered = {answer(), answer()}
    expect(page.get_by_text("After 2 answers")).to_be_visible()

    server.restart()
    page.reload()
    expect(page.get_by_text("After 2 answers")).to_be_visible()
    page.get_by_label("The table must be this right").fill("70")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Proving 70%")).to_be_visible()
    expect(page.get_by_label("The table must be this right")).not_to_be_focused()
    while not page.get_by_text("Prove: what is this?").is_visible():
        answered.add(answer())
        expect(page.get_by_text(f"After {len(answered)} answers")).to_be_visible()
    expect(screen.get_by_role("button", name="Yes, it is")).to_be_hidden()

    page.get_by_text("Grid by class").click()
    expect(screen.get_by_text("None of these: 0")).to_be_visible()
    swept = sorted(truth.keys() - answered)[:2]
    for file in swept:
        screen.get_by_role("button", name=file).click()
    page.get_by_label("Another class").fill("crack")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"After {len(answered) + 2} answers")).to_be_visible()
    book = downloaded(page.get_by_role("button", name="Labels as Excel"))
    _, *rows = openpyxl.load_workbook(book.open("rb")).active.values
    assert {row[0] for row in rows} == set(truth)
    given = {file: truth[file].replace("bar", "1") for file in answered} | dict.fromkeys(swept, "crack")
    assert {row[0]: row[1] for row in rows if row[4] == "checked"} == given

    page.get_by_text("The model, for more pictures").click()
    page.get_by_role("link", name="Use this model on more pictures").click()
    expect(page.get_by_role("heading", name="1. The model")).to_be_visible()
    page.locator("input[type=file]").set_input_files([tmp_path / "new" / name for name in [*truth][:2]])
    expect(page.get_by_text([*truth][1])).to_be_visible()
    page.get_by_role("button", name="Label them").click()
    expect(page.get_by_text("Labelled 2 pictures")).to_be_visible(timeout=60_000)
    answer()
    expect(page.get_by_text("After 1 answer,")).to_be_visible()
    page.get_by_role("button", name="Add this site to the labelled pictures").click()
    expect(page.get_by_role("heading", name="1. The labelled pictures")).to_be_visible()
    expect(page.locator(".st-key-samples").get_by_text("uploaded pictures")).to_be_visible()

    write_world(tmp_path / "marked", 0, "corner", each=25)
    page.goto(f"/audit?data={sda_lab.inspect(tmp_path / 'marked')['id']}")
    page.get_by_role("button", name="Look for shortcuts").click()
    expect(page.get_by_text("the class can be had from a corner")).to_be_visible()
    expect(page.locator(".st-key-finding_0 img")).to_have_count(16)

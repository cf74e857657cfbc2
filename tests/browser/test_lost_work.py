"""Ordinary clicks, reloads and mistakes must not cost anyone their work."""

import io
import re

from playwright.sync_api import expect

from sda_lab.core.causal import files, store
from sda_lab.core.data.imports import library
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import launch
from sda_lab.core.runs import store as runs
from tests.browser.harness import downloaded, settle
from tests.causal.graphs import drawn
from tests.files import sites, write_zip


def button(page, name):
    return page.get_by_role("button", name=name)


def open_menu(page, name):
    menu = page.get_by_test_id("stPopoverBody")
    expect(menu).to_have_count(0)
    page.get_by_test_id("stPopoverButton").filter(has_text=name).first.click()
    return menu


def click_twice(page, target, has_gone):
    """The second click comes once the first has taken effect, as in a slow double click."""
    target.hover()
    settle(page)
    box = target.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*spot)
    expect(has_gone).to_have_count(0)
    settle(page)
    page.mouse.click(*spot)
    settle(page)


def test_saving_another_graph_under_a_taken_name_needs_consent(page):
    first = store.save(drawn("a -> b"), "A")
    page.goto("/graph")
    button(open_menu(page, "Open"), "Open it").click()
    expect(page.locator(".node")).to_have_count(2)
    button(page, "Clear").click()
    button(page, "Add node").click()
    expect(page.locator(".editor")).to_have_attribute("aria-busy", "false")
    menu = open_menu(page, "Save")
    menu.get_by_role("textbox").fill("A")
    button(menu, "Save on this computer").click()
    settle(page)
    assert store.saved()["A"] == first
    expect(menu).to_contain_text("Another graph is saved as “A”")
    menu.get_by_text("Replace another graph").click()
    button(menu, "Save on this computer").click()
    expect(page.get_by_text("Saved as “A”.", exact=True)).to_be_visible()
    assert store.saved()["A"].names == ["n1"]


def test_a_double_click_deletes_one_graph(page):
    for name in "ABCD":
        store.save(drawn(f"{name} -> x"), name)
    page.goto("/graph")
    menu = open_menu(page, "Open")
    menu.get_by_text("Allow deleting").click()
    click_twice(page, button(menu, "Delete it"), menu.locator("input[value=A]"))
    assert list(store.saved()) == ["B", "C", "D"]
    menu.get_by_text("Allow deleting").click()
    button(menu, "Delete it").dblclick(delay=30)
    settle(page)
    assert list(store.saved()) == ["C", "D"]


def test_a_double_click_deletes_one_run(page):
    ids = [launch.submit(make_spec("rotated-mnist", hold_out=0, seed=seed)) for seed in range(4)]
    page.goto("/runs")
    menu = open_menu(page, "Delete")
    newest = page.locator(f".st-key-run_{runs.newest_first()[0].id}")
    click_twice(page, button(menu, "Delete this run for good"), newest)
    assert len(runs.newest_first()) == len(ids) - 1
    button(open_menu(page, "Delete"), "Delete this run for good").dblclick(delay=30)
    settle(page)
    assert len(runs.newest_first()) == len(ids) - 2
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_double_click_deletes_one_data_set(page):
    content = write_zip(io.BytesIO(), sites()).getvalue()
    first, *others = (library.add_upload([(f"{name}.zip", io.BytesIO(content))]) for name in "ABC")
    page.goto(f"/data?data={first.id}")
    menu = open_menu(page, "Delete")
    click_twice(page, button(menu, "Delete this data set"), page.locator("input[value=A]"))
    assert library.entries() == others


def test_a_link_says_where_the_drawing_went_and_one_click_brings_it_back(page):
    store.set_current(mine := drawn("a -> b"))
    page.goto(f"/graph?graph={files.to_link(drawn('p -> q -> r'))}")
    expect(page.locator(".node")).to_have_count(3)
    for _ in range(2):
        expect(page.get_by_text("“Unsaved drawing 1”")).to_be_visible()
        button(page, "Bring it back").click()
        expect(page.locator(".node")).to_have_count(2)
        expect(button(page, "Bring it back")).to_have_count(0)
        assert store.current().edges == mine.edges
        page.goto(f"/graph?graph={files.to_link(drawn('p -> q -> r'))}")


def test_text_that_cannot_be_read_stays_in_view(page):
    page.goto("/graph")
    menu = open_menu(page, "Open")
    menu.get_by_role("tab", name="From text").click()
    menu.get_by_role("textbox").fill("dag { a -> -> }")
    button(menu, "Open this text").click()
    expect(menu).to_contain_text("Line 1")
    settle(page)
    assert menu.get_by_role("tab", selected=True).inner_text() == "From text"
    expect(menu.get_by_role("textbox")).to_have_value("dag { a -> -> }")


def test_the_simulators_settings_survive_quick_moves_and_a_reload(page):
    page.goto("/simulator")
    noise = page.locator(".st-key-setting_noise").get_by_role("slider")
    expect(page.locator(".st-key-finding:visible")).to_be_visible()
    for _ in range(10):
        noise.press("ArrowRight", delay=220)
    page.get_by_role("tab", name="Strength").click()
    expect(page.locator(".st-key-finding:visible")).to_contain_text("Noise of")
    settle(page)
    page.reload()
    expect(page.locator(".st-key-finding:visible")).to_be_visible()
    assert noise.input_value() == "0.2"
    assert page.get_by_role("tab", selected=True).inner_text() == "Strength"
    noise.press("ArrowRight")
    expect(page).to_have_url(re.compile("noise=0.21"))
    page.go_back()
    expect(noise).to_have_value("0.2")


def test_a_worlds_settings_survive_a_reload(page):
    page.goto("/graph")
    page.get_by_text("Let this graph generate a data set").click()
    kinds = page.get_by_role("slider", name="Kinds of digit")
    kinds.press("ArrowLeft")
    expect(page).to_have_url(re.compile("classes=9"))
    page.reload()
    expect(kinds).to_have_value("9")


def test_each_back_undoes_one_thing_that_the_user_did(page):
    def lead_on(address):
        page.get_by_role("link", name="Next:").click()
        expect(page).to_have_url(re.compile(address))
        settle(page)

    page.goto("/select?seed=3")
    expect(page).to_have_url(re.compile("hold_out"))
    lead_on(r"compare\?hold_out")
    lead_on(r"paper\?seed=3")
    page.go_back()
    expect(page.get_by_role("heading", name="Does SDA beat")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Run SDA")).to_be_visible()
    page.go_back()
    expect(page).to_have_url("about:blank")

    page.goto("/paper")
    page.get_by_role("radio", name="Standard").click()
    expect(page.get_by_text("500 repeats.", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_text("50 repeats.", exact=True)).to_be_visible()


def test_figure_5_fits_a_phone_and_downloads_as_it_is_shown(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/simulator")
    chart = page.locator(".st-key-figure_5")
    assert chart.locator(".nsewdrag").bounding_box()["width"] > 230
    chart.locator(".legend .traces", has_text="No augmentation").click()
    expect(chart.locator(".legend .traces", has_text="No augmentation")).to_have_css("opacity", "0.5")
    drawn = downloaded(chart.get_by_role("button", name="as SVG")).read_text(encoding="utf-8")
    assert "features only" in drawn and "No augmentation" not in drawn

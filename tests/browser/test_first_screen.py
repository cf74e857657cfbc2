"""The start page, the menus, and what every page owes to people who use a keyboard or a screen reader."""

import json
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect

from sda_lab.core.causal.herd import outcome
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.runs import launch
from sda_lab.pages.parts import navigation
from tests.browser.harness import downloaded

OUR_MARKUP = '[data-testid^="stBidiComponent"], [data-testid="stHtml"]'
# The rest of the markup is Streamlit's, but its colours are ours.
SERIOUS = """async ours => {
  const isOurs = (element) => Boolean(element.closest(ours) ?? element.getRootNode().host);
  const { violations } = await axe.run({ resultTypes: ["violations"], elementRef: true });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.flatMap(({ id, nodes }) => nodes
    .filter(({ element }) => id === "color-contrast" || isOurs(element))
    .map(({ html }) => `${id}: ${html}`));
}"""


def figures(page):
    return json.loads(page.locator(".herd[data-figures]").get_attribute("data-figures"))


def expected(confounding, augmentation, wrong):
    found = outcome(confounding / 100, augmentation / 100, "shape" if wrong else "background")
    return pytest.approx([*found.weights, found.old_site, found.new_site], abs=1e-9)


def serious_findings(page):
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator(".sda-chart:visible:not(.js-plotly-plot), [data-testid=stSkeleton]")).to_have_count(0)
    return page.evaluate(SERIOUS, OUR_MARKUP)


def test_the_first_screen_computes_what_the_engine_does_on_a_phone_and_without_the_server(page):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/?utm_source=x&confounding=oops")
    expect(page.get_by_text("(confounding) was left out")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("sand means camel")
    assert figures(page) == expected(90, 0, False)
    assert page.locator(".herd").evaluate(
        "one => one.scrollWidth <= one.clientWidth && one.clientWidth < 360"
    )

    sent.clear()
    boundary = page.locator(".boundary").first
    before = boundary.get_attribute("points")
    page.get_by_role("slider", name="Augmentation").press("End")
    expect(page.get_by_role("status")).to_contain_text("goes by the animal")
    assert boundary.get_attribute("points") != before
    for settings in [(0, 0, False), (100, 0, False), (100, 63, False), (47, 100, True), (71, 28, True)]:
        page.get_by_role("slider", name="Confounding").fill(str(settings[0]))
        page.get_by_role("slider", name="Augmentation").fill(str(settings[1]))
        page.get_by_role("switch").set_checked(settings[2])
        assert figures(page) == expected(*settings)
    page.wait_for_url("**/?utm_source=x&confounding=71&augmentation=28&wrong=1")
    assert sent == []

    svg = ElementTree.parse(downloaded(page.get_by_role("button", name="as SVG"))).getroot()
    assert f"{figures(page)[-1]:.0%} right" in svg.itertext()
    assert Image.open(downloaded(page.get_by_role("button", name="as PNG"))).size == (2560, 1440)
    page.reload()
    assert figures(page) == expected(71, 28, True)


def choose(page, group, title):
    page.get_by_test_id("stTopNav").get_by_role("button", name=group).press("Enter")
    page.get_by_role("menuitem", name=title).press("Enter")


def test_the_keyboard_reaches_every_page_and_axe_finds_nothing_serious(page):
    page.goto(f"/runs?run={launch.submit(make_spec('rotated-mnist'))}")
    expect(page.get_by_role("link", name="All runs")).to_be_visible()
    choose(page, "Use my pictures", "Runs")
    expect(page.get_by_role("heading", name="Runs", exact=True)).to_be_visible()
    page.wait_for_url("**/runs")

    page.evaluate(Axe().axe_script)
    findings = {}
    for group, entries in navigation.GROUPS.items():
        for address, entry in entries.items():
            if group:
                choose(page, group, entry.title)
            else:
                page.get_by_test_id("stTopNav").get_by_role("link", name=entry.title).press("Enter")
            expect(page).to_have_title(f"{entry.title} · SDA Lab")
            findings[address] = serious_findings(page)
            if address in ("start", "graph"):  # These have the most colours of their own.
                page.emulate_media(color_scheme="dark")
                expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", "dark")
                findings[f"{address}, dark"] = serious_findings(page)
                page.emulate_media(color_scheme="light")
    assert {address: found for address, found in findings.items() if found} == {}

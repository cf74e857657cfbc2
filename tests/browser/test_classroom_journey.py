import json
import re

from playwright.sync_api import expect

from sda_lab.core.reports import bundle
from tests.browser.harness import settle
from tests.formats.stored import STORED

ODD = '=</script><img src=x onerror=alert(1)> **b** [a](b) "q"'


def predict(page, choice):
    page.get_by_role("radiogroup").get_by_text(choice).click()
    page.get_by_role("button", name="Find out").click()


def test_from_the_start_page_through_lessons_to_a_real_run(page, worker):
    page.goto("/")
    page.get_by_test_id("stMain").get_by_role("button", name="Learn").press("Enter")
    expect(page.get_by_role("button", name="Begin")).to_have_count(6)
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Begin").first).to_be_focused()
    page.get_by_role("button", name="Begin").nth(1).click()
    page.get_by_role("button", name="confounder").click()
    expect(page.get_by_text("A common cause of two things")).to_be_visible()
    page.keyboard.press("Escape")
    predict(page, "No, they are unrelated")
    expect(page.locator(".st-key-lesson_answer")).to_contain_text("It came out otherwise: yes")
    page.reload()
    expect(page.get_by_text("You predicted: no")).to_be_visible()
    (reader := page.context.new_page()).goto(page.url)
    expect(reader.get_by_role("button", name="Find out")).to_be_visible()
    reader.close()
    page.get_by_role("button", name="Next step").click()
    expect(page).to_have_url(re.compile("lesson=cows-and-camels&step=2"))

    page.goto("/lessons?lesson=gone")
    expect(page.get_by_text("There is no lesson called “gone”")).to_be_visible()
    page.goto("/lessons?lesson=letting-sda-choose&step=99")
    expect(page.get_by_text("This lesson has no step 99")).to_be_visible()
    predict(page, "Rotation")
    expect(page.locator(".st-key-lesson_answer")).to_contain_text("As you predicted", timeout=300_000)
    page.get_by_role("link", name="Open the whole run").click()
    expect(page.get_by_role("heading", name="Rotated MNIST, 0° left out")).to_be_visible()


def test_the_pages_lead_on_to_each_other_and_carry_what_was_chosen(page):
    def lead_on(heading):
        page.get_by_role("link", name="Next:").click()
        expect(page.get_by_role("heading", name=heading)).to_be_visible()

    page.goto("/graph")
    lead_on("Does augmenting help")
    lead_on("What is in your pictures")
    page.goto("/data?data=colored-mnist")
    lead_on("Which augmentation helps at a new site")
    lead_on("Let SDA choose")
    expect(page.get_by_role("combobox", name="Pictures")).to_have_value("Colored MNIST")
    page.goto("/select?hold_out=60&effort=standard&seed=3&rule=paper")
    lead_on("Does SDA beat")
    expect(page.get_by_role("combobox", name="Site to leave out")).to_have_value("60°")
    lead_on("Does the paper hold up")
    expect(page).to_have_url(re.compile(r"/paper\?rule=paper&seed=3$"))
    expect(page.get_by_role("table")).to_be_visible()


def test_a_bundle_opens_and_its_report_draws_offline_with_names_as_text(page, tmp_path):
    fields = json.loads(
        (STORED / "bundle.json").read_text(encoding="utf-8").replace('"red"', json.dumps(ODD))
    )
    file = tmp_path / "run.json"
    file.write_text(json.dumps(fields | {"title": ODD}))
    page.goto("/runs")
    page.get_by_text("Open a run from another computer").click()
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_text("How it was done").click()
    expect(page.get_by_text(bundle.FROM_ELSEWHERE)).to_be_visible()
    expect(page.locator("h1")).to_contain_text("<img src=x")
    page.get_by_text("Which classes it gets right").click()
    expect(page.locator(".st-key-confusion .js-plotly-plot")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(report := tmp_path / "report.html")

    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator("h1")).to_have_text(ODD)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator(".js-plotly-plot").first).to_contain_text(ODD)
    expect(page.locator("#command")).to_contain_text("sda-lab compare")
    assert page.locator("img, a[href]").count() == 0

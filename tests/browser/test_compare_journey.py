import re

from playwright.sync_api import expect

from sda_lab import compare
from tests.browser.harness import settle


def test_compare_methods_export_the_table_and_lay_two_runs_side_by_side(page, worker):
    small = {"hold_out": 0, "images_per_domain": 60, "size": 16, "seeds": 1, "rule": "paper"}
    runs = [compare("rotated-mnist", methods="erm", **small)["id"]]
    page.goto("/compare?methods=erm&images=60&size=16&seeds=1&rule=paper")
    page.get_by_role("tab", name="Make the sites look alike").click()
    page.get_by_text("CORAL", exact=True).click()
    expect(page).to_have_url(re.compile("erm%2Ccoral"))
    page.get_by_role("button", name="Compare").last.click()
    expect(page.get_by_text("In short. On the left-out site 0°")).to_be_visible(timeout=120_000)
    runs.append(page.url.rpartition("=")[2])
    page.get_by_text("How each method learns").click()
    expect(page.locator(".st-key-learning_curves .legendtext")).to_have_text(["No augmentation", "CORAL"])
    expect(page.get_by_text("Finished")).to_be_visible()
    page.get_by_text("The figures as a table").click()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Markdown").click()
    assert page.locator(".sda-table td").first.inner_text().split()[0] in download.value.path().read_text(
        encoding="utf-8"
    )

    page.goto(f"/compare?runs={','.join(runs)},gone")
    expect(page.locator(".sda-table tbody th")).to_have_count(3 + 1)
    expect(page.get_by_text("Left out, because deleted")).to_contain_text("gone")


def test_the_paper_page_runs_a_table_beside_the_published_one(page, worker):
    page.goto("/paper?table=5&seeds=1")
    ours = page.locator(".sda-table tr.measured").last
    expect(page.locator(".sda-table tr.published").last).to_contain_text("51.7 ± 2.2")
    expect(ours).to_contain_text("–")
    page.get_by_role("button", name="Run Table 5").click()
    expect(page.get_by_text("the paper’s rule selects “Rotation")).to_be_visible(timeout=120_000)
    expect(ours).not_to_contain_text("–")

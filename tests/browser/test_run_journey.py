import re

import pytest
from playwright.sync_api import expect

TRAINING = 300_000


@pytest.fixture(scope="module", autouse=True)
def own_worker(shared_server, worker_lock):
    """Here the server starts its own worker, which must outlive a restart, and is then killed."""
    worker_lock.release()
    yield
    for worker in shared_server.workers():
        worker.kill()
    worker_lock.acquire(timeout=60)


def traces(page, key):
    return page.locator(f".st-key-{key} .js-plotly-plot").evaluate("plot => plot.data")


def test_from_one_button_to_accuracy_on_the_unseen_angle(page, server):
    page.goto("/select?seeds=2&images=400&size=16&candidates=rotation,hue,vflip")
    expect(page.locator(".st-key-samples img")).to_have_count(40)
    page.get_by_role("combobox", name="Site to leave out").click()
    page.get_by_role("option", name="90°").click()
    expect(page.locator(".st-key-samples .row").last).to_contain_text("left out")
    expect(page.get_by_text("Takes about")).to_be_visible()
    page.get_by_role("button", name="Run SDA").click()

    bars = page.locator(".st-key-shortlist")
    expect(bars.locator(".bartext").first).to_be_visible(timeout=TRAINING)
    expect(bars).to_contain_text("guessing")
    expect(page.get_by_text(re.compile("about .* left"))).to_be_visible()
    assert None in traces(page, "shortlist")[0]["x"]
    bars.locator(".js-plotly-plot").evaluate("plot => plot.neverRemounted = true")
    expect(page.get_by_text("SDA selected rotation")).to_be_visible(timeout=TRAINING)
    assert bars.locator(".js-plotly-plot").evaluate("plot => plot.neverRemounted")
    expect(bars).to_contain_text("✓ Rotation")
    expect(page.locator(".st-key-selected_pictures img")).to_have_count(3 * 8, timeout=TRAINING)

    expect(page.locator(".st-key-domain_accuracy")).to_have_count(0)
    page.get_by_text("The paper’s rule: what hides the site?").click()
    expect(page.get_by_text("The paper’s rule selected rotation:")).to_be_visible()
    expect(page.locator(".st-key-domain_accuracy")).to_contain_text("guessing")
    (drawn,) = traces(page, "domain_accuracy")
    expect(page.locator(".st-key-domain_accuracy .ytick").first).to_have_text("No augmentation")
    assert len(drawn["x"]) == 4 and all(drawn["error_x"]["array"])
    page.get_by_text("The guarded rule: what hides the site").click()
    expect(page.locator(".st-key-trade_off")).to_contain_text("Rotation")
    page.get_by_text("Why each candidate was kept or dropped").click()
    expect(page.locator(".st-key-reasons")).to_contain_text("Hue. Dropped: it does nothing to these pictures")

    server.restart()
    page.reload()
    expect(
        page.get_by_text(
            re.compile(r"In short. On the left-out site 90°, balanced accuracy .* is [89]\d.*the gain")
        )
    ).to_be_visible(timeout=TRAINING)
    page.get_by_text("How each method learns").click()
    expect(page.locator(".st-key-learning_curves .legendtext")).to_have_text(
        ["No augmentation", re.compile("SDA"), re.compile("standard error")]
    )

    page.get_by_role("link", name="All runs").click()
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    expect(page.get_by_text("Finished")).to_be_visible()
    page.get_by_role("link", name="Open").click()
    expect(page.get_by_text("SDA selected rotation")).to_be_visible()


def test_cancel_resume_interrupt_and_delete(page, server):
    page.goto("/select?effort=paper&rule=paper")
    page.get_by_role("button", name="Run SDA").click()
    expect(page.get_by_text("Trying no augmentation")).to_be_visible(timeout=TRAINING)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This run was cancelled")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("Trying no augmentation")).to_be_visible()
    for worker in server.workers():
        worker.kill()
    expect(page.get_by_text("This run was interrupted")).to_be_visible()

    link = page.url
    page.get_by_role("link", name="All runs").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run for good").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("It may have been deleted")).to_be_visible()

from playwright.sync_api import expect


def test_a_drawn_graph_generates_images_and_sda_finds_what_was_planted(page, worker):
    page.goto("/graph")
    page.get_by_text("let this graph generate a data set").click()
    expect(page.get_by_text("No feature has a look yet")).to_be_visible()
    page.get_by_role("combobox", name="Features caused by the site").click()
    page.get_by_role("option", name="Mirror image").click()
    expect(page.get_by_text("The planted answer is horizontal flip")).to_be_visible()
    page.get_by_text("Show the paper’s Figure 3").click()
    expect(page.locator(".st-key-figure_3 img")).to_have_count(8, timeout=90_000)
    expect(page.get_by_text("the two ways round differ by 0%")).to_be_visible()

    page.get_by_role("button", name="Run SDA on this world").click()
    expect(page.get_by_role("combobox", name="Pictures")).to_have_value("World of mirror image")
    page.goto(f"{page.url}&seeds=1&size=16&hold_out=+none&rule=guarded&candidates=hflip,rotation,shear")
    page.get_by_role("button", name="Run SDA").click()
    expect(page.locator(".st-key-against_truth")).to_contain_text(
        "The guarded rule got it right", timeout=120_000
    )

    page.goto("/data?data=colored-mnist")
    page.get_by_role("button", name="Adjust").click()
    page.get_by_role("slider", name="Labels that are wrong").press("ArrowLeft")
    page.wait_for_url("**colored-mnist%3A0.24*")

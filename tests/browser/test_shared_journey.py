import re

from playwright.sync_api import expect

from sda_lab.core.data.imports import library
from tests.browser.harness import Server
from tests.files import tinted_files, write_zip


def come_in(page, address, passcode="camel"):
    page.goto(address)
    page.get_by_role("textbox").fill(passcode)
    page.keyboard.press("Enter")


def shared_link(page):
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Make a link").click()
    return page.get_by_test_id("stPopoverBody").locator("code").inner_text()


def test_two_visitors_behind_a_passcode(visit, home, class_port, tmp_path, no_worker):
    flags = "--passcode camel --max-effort standard --max-runs 1"
    with Server(home, *flags.split(), port=class_port) as server:
        ann, bob = visit(server.url), visit(server.url)
        come_in(ann, "/data", "cow")
        expect(ann.get_by_role("alert")).to_contain_text("not the passcode")
        come_in(ann, "/data")
        expect(ann.get_by_role("tab")).to_have_text(["Upload a zip", "Upload a folder"])
        junk = {"name": "bad.zip", "mimeType": "application/zip", "buffer": b"no"}
        ann.locator("input[type=file]").first.set_input_files(junk)
        expect(ann.get_by_text("bad.zip is not a zip")).to_be_visible()
        assert library.entries() == []
        ann.locator("input[type=file]").first.set_input_files(write_zip(tmp_path / "Ann.zip", tinted_files()))
        expect(ann.get_by_text("It will be deleted on")).to_be_visible()
        data_link = ann.url
        ann.goto(data_link.replace("/data", "/select") + "&effort=standard")
        ann.get_by_role("button", name="Run SDA").click()
        expect(ann.get_by_role("button", name="Cancel")).to_be_visible()

        come_in(bob, "/runs")
        expect(bob.get_by_text("No runs yet")).to_be_visible()
        bob.goto(f"/select?model={home}&effort=paper")
        expect(bob.get_by_text("Part of this link (model) was left out")).to_be_visible()
        expect(bob.get_by_text("effort was lowered")).to_be_visible()
        bob.get_by_role("combobox", name="Pictures").click()
        expect(bob.get_by_role("option")).to_have_text(
            ["Rotated MNIST", "Colored MNIST", "Digit collections", "Blood cells"]
        )
        bob.keyboard.press("Escape")
        expect(bob.get_by_label("Train on a cluster")).to_have_count(0)
        bob.get_by_text("Quick", exact=True).click()
        bob.get_by_role("button", name="Run SDA").click()
        expect(bob.get_by_text(re.compile("Place 2 in the queue"))).to_be_visible()
        bob.goto("/select?seed=1")
        bob.get_by_role("button", name="Run SDA").click()
        expect(bob.get_by_text("which is the limit on this server")).to_be_visible()

        bob.goto(ann.url)
        expect(bob.get_by_text("its owner has not shared it")).to_be_visible()
        bob.goto(data_link)
        expect(bob.get_by_text("Part of this link (data) was left out")).to_be_visible()
        bob.goto(shared_link(ann))
        expect(bob.get_by_text("you can only watch")).to_be_visible()
        expect(bob.get_by_role("button", name="Cancel")).to_have_count(0)
        ann.keyboard.press("Escape")
        ann.get_by_role("button", name="Cancel").click()
        expect(bob.get_by_text("Only whoever started it can resume it")).to_be_visible()
        ann.goto(data_link)
        bob.goto(shared_link(ann))
        expect(bob.get_by_text("Someone else shared this data set")).to_be_visible()
        expect(bob.get_by_role("button", name=re.compile("Delete|Rename|Share"))).to_have_count(0)

        ann.goto("/runs")
        expect(ann.get_by_role("link", name="Open")).to_have_count(1)
        expect(ann.get_by_text("Ann, ")).to_be_visible()

        server.command[server.command.index("camel")] = "llama"
        server.restart()
        ann.locator("input[name=passcode]").fill(
            "llama", timeout=120_000
        )  # A shared server loads every page first.
        ann.keyboard.press("Enter")
        expect(ann.get_by_text("Ann, ")).to_be_visible()

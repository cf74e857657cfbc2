import csv
import re

import cv2
import numpy as np
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sda_lab.core import hosting
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.lessons import shelf
from sda_lab.core.lessons.exercises.catalogue import EXERCISES
from sda_lab.core.runs import queue, store
from tests.browser.harness import Server
from tests.browser.test_first_screen import serious_findings

PHONE = {"width": 360, "height": 740}


def button(page, name):
    return page.get_by_role("button", name=name)


def check_with_axe(page):
    page.evaluate(Axe().axe_script)
    assert serious_findings(page) == []


def overflows(page, side):
    return page.get_by_test_id("stMain").evaluate(f"main => main.scroll{side} > main.client{side} + 1")


def test_a_teacher_presents_and_a_phone_votes(visit, home, class_port, no_worker):
    with Server(home, "--shared", port=class_port) as server:
        teacher, ann = visit(server.url), visit(server.url)
        ann.set_viewport_size(PHONE)
        ann.goto("/lessons?lesson=cows-and-camels&present=1")
        expect(ann.get_by_text("Only the host can present")).to_be_visible()
        expect(button(ann, re.compile("Present|Prepare"))).to_have_count(0)

        teacher.goto(f"/lessons?host_key={hosting.host_key()}")
        button(teacher, "Prepare this lesson").first.click()
        expect(teacher.get_by_text("Preparing: 0 of 2 runs")).to_be_visible()
        assert len(queue.waiting()) == 2 and "host_key" not in teacher.url
        button(teacher, "Present").nth(1).press("Enter")
        picture = np.frombuffer(teacher.get_by_role("img", name="QR code").screenshot(), np.uint8)
        link = cv2.QRCodeDetectorAruco().detectAndDecode(cv2.imdecode(picture, cv2.IMREAD_GRAYSCALE))[0]
        assert link == f"{server.url}/lessons?vote=1"
        question = teacher.locator(".st-key-slide_question p")
        assert question.bounding_box()["height"] > 32 and not overflows(teacher, "Height")

        # The step's own address gives no answer away while it is on the screen.
        counts = teacher.locator(".sda-tally li b")
        ann.goto("/lessons?lesson=cows-and-camels&prediction=yes")
        button(ann, "Yes, they go together").press("Enter")
        expect(counts).to_have_text(["1", "0"])
        ann.goto(link)
        button(ann, "No, they are unrelated").press("Enter")
        expect(counts).to_have_text(["0", "1"])
        assert not overflows(ann, "Width")
        for page in (teacher, ann):
            expect(page.locator(".st-key-lesson_answer")).to_have_count(0)
            check_with_axe(page)

        teacher.keyboard.press("PageDown")
        expect(teacher.locator(".came-out")).to_contain_text("Yes")
        expect(ann.locator(".st-key-lesson_answer")).to_contain_text("It came out otherwise")
        button(teacher, "Votes").click()
        with teacher.expect_download() as download:
            button(teacher, "Download the tally").click()
        rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
        assert [row["prediction"] for row in rows if row["votes"] != "0"] == ["No, they are unrelated"]
        button(teacher, "Reset this step").click()
        expect(counts).to_have_text(["0", "0"])
        expect(ann.get_by_text("You predicted")).to_have_count(0)
        teacher.keyboard.press("Escape")
        expect(button(teacher, "Reset this step")).to_be_hidden()
        for key in ("ArrowRight", "ArrowRight", "PageDown", "PageDown", "ArrowLeft"):
            teacher.keyboard.press(key)
        expect(teacher).to_have_url(re.compile("step=3&present=1$"))
        expect(button(ann, "Larger errors")).to_be_visible()
        button(ann, "Larger errors").click()
        expect(ann.get_by_text("Your vote is in")).to_be_visible()
        button(teacher, "Votes").click()
        button(teacher, "Reset this step").click()
        expect(ann.get_by_text("Vote again")).to_be_visible()
        teacher.keyboard.press("Escape")
        button(teacher, "Leave").click()
        expect(ann.get_by_text("Waiting for your teacher")).to_be_visible()
        button(teacher, "Present").nth(1).click()
        expect(button(ann, "Yes, they go together")).to_be_visible()
        teacher.go_back()
        expect(ann.get_by_text("Waiting for your teacher")).to_be_visible()

        exercise = EXERCISES["path"](3)
        wrong = next(
            words for choice, words in exercise.choices.items() if not exercise.mark([choice]).is_right
        )
        ann.goto("/lessons?exercise=path&seed=3")
        ann.get_by_role("radio", name=wrong).press("Space")
        button(ann, "Check").press("Enter")
        expect(ann.locator(".st-key-lesson_answer")).to_contain_text("Not quite")
        expect(ann.locator(".edge.open, .edge.closed")).to_have_count(len(exercise.path) - 1)
        assert not overflows(ann, "Width")
        ann.goto("/lessons?lesson=real-failure-and-rescue&step=4")
        expect(ann.get_by_role("link", name="Now try it yourself")).to_have_attribute(
            "href", re.compile("label$")
        )


def test_a_lesson_is_written_previewed_saved_shared_and_deleted(page):
    def add(source, number):
        button(page, source).click()
        expect(page.get_by_role("heading", name=f"Step {number}")).to_be_visible()
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    store.add(store.new_id(), "My run", make_spec("rotated-mnist", rule="paper"), "cancelled")
    (shelf.teachers_folder() / "broken.toml").write_text("title = ", encoding="utf-8")
    (simulator := page.context.new_page()).goto("/simulator?noise=0.3")
    expect(simulator.get_by_text("Lower is better")).to_be_visible()
    simulator.close()
    page.goto("/lessons")
    expect(page.get_by_text("broken.toml cannot be opened")).to_be_visible()
    button(page, "Delete").click()
    button(page, "Delete this lesson").click()
    expect(page.get_by_text("broken.toml")).to_have_count(0)

    button(page, "Write a lesson").click()
    page.get_by_label("Title of the lesson").fill("Storks **and** babies")
    add("The current graph", 1)
    page.get_by_role("combobox", name="What the engine finds out").click()
    page.get_by_role("option", name="Whether two nodes").click()
    expect(page.get_by_label("Question")).to_have_value(re.compile("go together"))
    add("The current simulation", 2)
    page.get_by_text("Settings of the simulation").click()
    expect(page.get_by_role("spinbutton", name="Noise")).to_have_value("0.30")
    page.get_by_label("Question").fill("Does it help?")
    button(page, "Earlier").click()
    expect(page.get_by_role("heading", name="Step 1")).to_be_visible()
    button(page, "One of my runs").click()
    add("Add this step", 3)
    button(page, "Remove").dblclick()
    button(page, "Undo removing").click()
    expect(page.get_by_role("heading", name="Step 3")).to_be_visible()
    page.reload()
    button(page, "Preview").click()
    expect(page.get_by_text("Which augmentation will SDA choose?").first).to_be_visible()
    button(page, "Back to the editor").click()
    button(page, "Save").click()
    button(page, "Share").click()
    link = page.locator("code", has_text="shared=").inner_text()
    first, second, third = shelf.shelf().lessons["storks-and-babies"].step
    assert (first.question, first.settings.noise) == ("Does it help?", 0.3)
    assert (second.ask, third.ask) == ("independence", "selection")

    page.goto("/lessons")
    button(page, "More").nth(6).click()
    button(page, "Delete this lesson").click()
    expect(button(page, "Begin")).to_have_count(6)
    page.goto(f"{link}&step=3&prediction=hue")
    expect(page.get_by_text("Storks **and** babies · step 3 of 3")).to_be_visible()
    expect(button(page, "Find out")).to_be_visible()
    button(page, "Keep it").click()
    expect(page).to_have_url(re.compile("lesson=storks-and-babies"))
    assert not queue.waiting()

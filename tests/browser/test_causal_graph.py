import io
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from sda_lab.core.causal import files, store
from tests.browser.harness import downloaded

FIGURE_1 = {
    "c": ("confounder", 0.14, 0.45),
    "d": ("domain", 0.35, 0.2),
    "y": ("label", 0.35, 0.7),
    "h_d": ("feature", 0.6, 0.2),
    "h_y": ("feature", 0.6, 0.7),
    "x": ("input", 0.84, 0.45),
}
ARROWS = [("c", "d"), ("c", "y"), ("d", "h_d"), ("y", "h_y"), ("h_d", "x"), ("h_y", "x")]
OVERLAPS = """canvas => {
  const boxes = [...canvas.querySelectorAll(".node")].map(one => [...one.querySelectorAll(".body, text")]);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const box = (part) => part.getBoundingClientRect();
  const spills = boxes.flatMap(([body, ...texts]) =>
    texts.filter(text => text.matches(".name") && box(text).width > box(body).width));
  const clashes = boxes.flatMap((parts, index) =>
    parts.filter(part => boxes.slice(0, index).flat().some(other => meet(box(part), box(other)))));
  return [...spills, ...clashes].map(part => part.outerHTML);
}"""


def node(page, name):
    return page.locator(f'.node[data-key="{name}"]')


def centre(locator):
    saved(locator.page)  # an acknowledgement redraws the canvas
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def connect(page, source, target):
    node(page, source).locator(".body").hover()
    drag(page, centre(node(page, source).locator(".dot")), centre(node(page, target).locator(".body")))


def press(page, name):
    page.get_by_role("button", name=name).click()


def saved(page):
    """The graph on disk, once every edit has been acknowledged."""
    expect(page.locator(".editor")).to_have_attribute("aria-busy", "false")
    return store.current()


def undamaged_curve(page):
    page.get_by_role("link", name="Next: simulate this graph").click()
    plot = page.locator(".st-key-figure_5 .js-plotly-plot")
    expect(plot.locator(".legend2")).to_be_visible()
    return plot.evaluate("plot => plot.data.find(trace => trace.name === '0').y")


def test_draw_figure_1_intervene_and_see_the_verdict_and_curves_change(page):
    page.goto("/graph")
    press(page, "Clear")
    verdict = page.locator(".st-key-verdict")
    expect(verdict).to_contain_text("Add a first node")
    box = page.locator(".canvas").bounding_box()
    for name, (role, across, down) in FIGURE_1.items():
        page.mouse.dblclick(box["x"] + across * box["width"], box["y"] + down * box["height"])
        page.keyboard.type(name + "\n")
        page.locator("[name=role]").select_option(role)
        page.get_by_label("Hidden", exact=True).set_checked(role in ("confounder", "feature"))
    for source, target in ARROWS:
        connect(page, source, target)
    expect(verdict).to_contain_text("Augment h_d.")
    expect(page.locator(".edge.open")).to_have_count(3)
    drawn, paper = saved(page), files.presets()["figure-1"]
    assert drawn.edges == paper.edges
    assert [(one.role, one.hidden) for one in drawn.nodes] == [(one.role, one.hidden) for one in paper.nodes]

    connect(page, "x", "c")
    expect(page.locator(".notice")).to_contain_text("x → c → d → h_d → x")
    expect(page.locator(".node.cycle")).to_have_count(4)
    assert saved(page) == drawn

    x, y = centre(node(page, "c").locator(".body"))
    drag(page, (x, y), (x, y + 40))
    page.mouse.dblclick(x, y + 40)
    page.keyboard.type("country\n")
    assert saved(page).node("country").position[1] > drawn.node("c").position[1] + 20

    before = undamaged_curve(page)
    assert before[0] > 1.3 * before[5]
    chart = page.locator(".st-key-figure_5")
    svg = ElementTree.parse(downloaded(chart.get_by_role("button", name="as SVG"))).getroot()
    assert "one standard error over 50 repeats" in "".join(svg.itertext())
    png = Image.open(downloaded(chart.get_by_role("button", name="as PNG"))).convert("RGBA")
    assert (png.size, png.getpixel((2, 2))) == ((2560, 1440), (255, 255, 255, 255))
    page.get_by_role("link", name="Edit the graph").click()
    expect(verdict).to_be_visible()
    node(page, "h_d").locator(".body").click()
    page.get_by_label("Treatment").select_option("noise")
    expect(verdict).to_contain_text("The shortcut is closed")
    expect(page.locator(".edge.cut")).to_have_attribute("data-key", "d\nh_d")
    expect(node(page, "h_d").locator(".body")).to_have_attribute("rx", "3")
    assert undamaged_curve(page) == pytest.approx([before[5]] * 6, rel=0.02)

    with page.expect_download() as download:
        press(page, "Curves as CSV")
    curves = pd.read_csv(io.BytesIO(download.value.path().read_bytes())).set_index("model")
    assert curves.mse["erm_without_interventions"] == pytest.approx(before[0])


def test_keyboard_and_form_edits_survive_a_restart(page, server):
    page.goto("/graph")
    expect(node(page, "x")).to_be_visible()
    node(page, "x").focus()
    expect(node(page, "x")).to_be_focused()
    page.keyboard.press("n")
    page.keyboard.type("crc <b>\n")  # "c" and "r" are Streamlit's shortcuts
    start = saved(page).node("crc <b>").position
    for key in ("ArrowRight", "ArrowDown", "a", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    graph = saved(page)
    assert graph.node("crc <b>").position == (start[0] + 15, start[1] + 15)
    assert graph.edges[-1].ends == ("crc <b>", "x")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.keyboard.press("Delete")
    assert "x" not in saved(page).names
    for key in ("Control+z", "Control+z", "Control+Shift+z"):
        page.keyboard.press(key)
    assert saved(page) == graph

    node(page, "d").focus()
    for key in ("e", "e", "e", "e", "Delete"):  # round both of its arrows, and on to the first again
        page.keyboard.press(key)
    assert [edge.ends for edge in graph.edges if edge not in saved(page).edges] == [("c", "d")]
    page.get_by_label("Selected").select_option(label="crc <b> → x")
    press(page, "Delete")
    page.get_by_label("Selected").select_option("y")
    page.get_by_label("Arrow to").select_option("d")
    press(page, "Connect")
    press(page, "Tidy")
    graph = saved(page)
    assert graph.node("y").position[0] < graph.node("d").position[0]

    server.restart()
    page.get_by_label("Selected").select_option("d")
    page.get_by_label("Treatment").select_option("fixed")
    expect(page.locator(".st-key-verdict")).to_contain_text("The shortcut is closed")
    page.reload()
    expect(node(page, "d")).to_contain_text("set to 0")
    assert store.current().edges == graph.edges


def test_slips_add_no_node_and_long_names_keep_their_room_in_an_adjustment(page):
    page.goto("/graph")
    x, y = centre(node(page, "c").locator(".body"))
    page.mouse.click(x, y + 150)
    drag(page, (x, y + 150), (x + 4, y + 150))
    rim = node(page, "c").locator(".halo").bounding_box()["x"]
    page.mouse.click(rim + 5, y)
    page.mouse.click(rim - 8, y)
    expect(page.locator(".node")).to_have_count(6)

    long = "Mammography workflow of the WWW hospital at the first visit"
    press(page, "Add node")
    page.keyboard.type(long)  # The drag begins while the name is still being typed.
    drag(page, centre(node(page, "n1").locator(".dot")), centre(node(page, "c").locator(".body")))
    assert saved(page).names[6:] == [long]
    expect(page.locator(".notice")).to_be_empty()
    page.get_by_label("Arrow to").select_option("d")
    press(page, "Connect")
    page.get_by_label("Arrow to").select_option("h_y")
    press(page, "Connect")
    node(page, "h_y").locator(".body").click()
    page.get_by_label("Mark as").select_option("outcome")
    page.get_by_role("radio", name="Adjustment sets").click()
    expect(page.locator(".st-key-adjustment")).to_contain_text(f"d on h_y, adjust for {long} and y.")
    expect(node(page, "d")).to_contain_text("exposure")
    expect(page.locator(".legend")).to_contain_text("biasing path")
    assert " ".join(node(page, long).locator(".name").all_text_contents()) == long
    assert page.locator(".canvas").evaluate(OVERLAPS) == []


def test_touch(visit, server):
    page = visit(server.url, has_touch=True, viewport={"width": 820, "height": 1180})
    page.goto("/graph")
    page.get_by_role("button", name="Add node").tap()
    start = saved(page).node("n1").position
    x, y = centre(node(page, "n1").locator(".body"))
    finger = page.context.new_cdp_session(page)
    for kind, step in (("touchStart", 0), ("touchMove", 15), ("touchMove", 30), ("touchEnd", None)):
        points = [] if step is None else [{"x": x + step, "y": y - step / 2}]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.touchscreen.tap(*centre(node(page, "n1").locator(".dot")))
    page.touchscreen.tap(*centre(node(page, "y").locator(".body")))
    expect(page.locator(".edge")).to_have_count(7)
    graph = saved(page)
    assert graph.node("n1").position[0] > start[0] + 20
    assert graph.edges[-1].ends == ("n1", "y")


def test_open_save_and_share(page):
    page.goto("/graph")
    menu = page.get_by_test_id("stPopoverBody")

    def open_menu(name):
        expect(menu).to_have_count(0)
        page.get_by_test_id("stPopoverButton").filter(has_text=re.compile(name)).click()

    open_menu("Open")
    menu.get_by_role("tab", name="From text").click()
    menu.get_by_role("textbox").fill("dag {\na ->\n}")
    press(menu, "Open this text")
    expect(menu).to_contain_text("Line 2")
    expect(page.locator(".node")).to_have_count(6)
    menu.get_by_role("tab", name="From a file").click()
    menu.locator("input[type=file]").set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": b"dag { a <-> b }"}
    )
    expect(page.locator(".node")).to_have_count(3)

    open_menu("Save")
    menu.get_by_role("textbox").fill("Lesson *1*")
    press(menu, "Save on this computer")
    expect(page.get_by_text("Saved as “Lesson *1*”")).to_be_visible()
    open_menu("Share")
    link = menu.locator("code").inner_text()
    page.keyboard.press("Escape")

    press(page, "Clear")
    assert saved(page).nodes == ()
    open_menu("Open")
    press(menu, "Open it")
    expect(page.locator(".node")).to_have_count(3)
    press(page, "Clear")
    assert saved(page).nodes == ()
    page.goto(link)
    expect(page.locator(".node")).to_have_count(3)
    assert store.current() == store.saved()["Lesson *1*"]

    open_menu("Save")
    assert (
        files.load_graph(downloaded(menu.get_by_role("button", name="DAGitty"))).edges
        == store.current().edges
    )
    assert Image.open(downloaded(menu.get_by_role("button", name="PNG"))).convert("L").getextrema()[0] < 100

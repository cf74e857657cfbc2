"""Every name that a user can give holds markup, and every page and export is searched for its effects."""

import ast
import csv
import io
import json
import zipfile
from urllib.parse import quote
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from sda_lab import compare
from sda_lab.core.causal import dagitty, files, pictures
from sda_lab.core.causal import store as graphs
from sda_lab.core.causal.edits import change_node
from sda_lab.core.data.imports import library
from sda_lab.core.lessons import shelf
from sda_lab.core.models.bundle import pack
from sda_lab.core.reports import page as report_page
from sda_lab.core.runs import store
from sda_lab.core.runs.tables import table_of
from sda_lab.core.tables import as_csv, as_markdown
from tests.files import tinted_files, write_zip

ODD = '=<b>ODD</b> **ODD** [ODD](/ODD) <img src=ODD> `ODD` $ODD$ :red[ODD] "it\'s" '
EFFECTS = """() => [...document.querySelectorAll('body *')].filter(
    one => one.textContent === 'ODD' || one.matches('[src$=ODD], a[href$="/ODD"], .katex')
).map(one => one.outerHTML.slice(0, 200))"""
# These names are long too. This gives each of a chart's names that is cut off, or lies on another.
CRAMPED = """() => [...document.querySelectorAll('.sda-chart')].flatMap(chart => {
    const whole = chart.getBoundingClientRect();
    const names = [...chart.querySelectorAll('g.xtick text, g.ytick text, .legendtext, .xtitle, .ytitle')]
        .filter(one => one.textContent.includes('ODD'))
        .map(one => [one.textContent, one.getBoundingClientRect()]);
    const meet = (a, b) =>
        a.left + 2 < b.right && b.left + 2 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
    return names.filter(([text, box], index) =>
        text.includes('…') || box.left < whole.left - 2 || box.right > whole.right + 2
        || box.top < whole.top - 2 || box.bottom > whole.bottom + 2
        || names.slice(0, index).some(([, other]) => meet(box, other))
    ).map(([text]) => text);
})"""


def odd_run():
    images = tinted_files(12, 16)
    table = io.StringIO()
    rows = [(name, *(ODD + part for part in name.split("/")[:2])) for name in images]
    csv.writer(table).writerows([("path", "domain", "label"), *rows])
    content = write_zip(io.BytesIO(), images | {"list.csv": table.getvalue()}).getvalue()
    entry = library.rename(library.add_upload([("a.zip", io.BytesIO(content))]), ODD)
    found = compare(entry.id, hold_out=ODD + "red", methods="erm,sda", candidates="hue", seeds=1, size=16)
    return store.get(found["id"])


def odd_graph():
    graph = files.presets()["figure-1"].but(title=ODD, note=ODD)
    for node in graph.nodes:
        graph = change_node(graph, node.name, name=ODD + node.name, description=ODD)
    graphs.set_current(graph)
    return graph


def write_odd_lesson(graph):
    fields = {"title": ODD, "text": "", "question": ODD, "ask": "shortcut", "graph": files.to_json(graph)}
    lines = [f"{name} = {json.dumps(value)}" for name, value in fields.items()]
    (shelf.teachers_folder() / "odd.toml").write_text("\n".join([lines[0], "[[step]]", *lines]))


def test_names_stay_text_on_every_page_and_in_every_export(page, tmp_path):
    run, graph = odd_run(), odd_graph()
    write_odd_lesson(graph)
    (report := tmp_path / "report.html").write_text(report_page.of_run(run), encoding="utf-8")
    data = f"?data={run.spec.data}"
    last_on_the_page = {
        f"/data{data}": ".st-key-counts .xtick",
        f"/select{data}": ".st-key-start",
        f"/augmentations{data}": ".st-key-aspect_colour figcaption",
        f"/compare{data}&runs={run.id}": ".st-key-side_by_side_bars .xtick",
        "/runs": f".st-key-run_{run.id}",
        f"/runs?run={run.id}": ".st-key-confusion .xtick",
        f"/runs?run={quote(ODD)}": "[role=alert]",
        "/graph": "#images",
        "/simulator": ".st-key-finding:visible",
        "/lessons": ".st-key-begin_6",
        "/lessons?lesson=odd": "[role=radiogroup]",
        report.as_uri(): ".xtick",
    }
    for address, last in last_on_the_page.items():
        page.goto(address)
        if "confusion" in last:
            for folded in ("The figures as a table", "How it was done", "Which classes it gets right"):
                page.get_by_text(folded).click()
        expect(page.locator(last).first).to_be_attached()
        expect(page.locator("body")).to_contain_text("<b>ODD</b> **ODD**")
        assert page.evaluate(EFFECTS) == [], address
        assert page.evaluate(CRAMPED) == [], address

    table = table_of([run])
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(as_csv(table))) for cell in row)
    rendered = MarkdownIt("commonmark").enable("table").render(as_markdown(table))
    assert "&lt;b&gt;ODD" in rendered and ">ODD<" not in rendered and "<img" not in rendered
    assert {node.name for node in dagitty.read(dagitty.write(graph)).nodes} == {
        one.name for one in graph.nodes
    }
    drawn = ElementTree.fromstring(pictures.to_svg(graph))
    assert not [one for one in drawn.iter() if one.tag.rpartition("}")[2] in ("b", "img")]
    model = zipfile.ZipFile(io.BytesIO(pack(run.report.folds[0].trainings[0].model)))
    assert ast.parse(model.read("predict.py")) and b"ODD" not in model.read("predict.py")

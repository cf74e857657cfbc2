import copy
import json
import pickle
import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

import sda_lab
from sda_lab import LabError
from sda_lab.core.paths import ROOT
from sda_lab.core.runs import owners
from sda_lab.core.training.plan import Plan
from tests.api import sites


def test_results_are_the_json_and_draw_with_names_as_text(cli, monkeypatch):
    monkeypatch.setattr(Plan, "epochs_for", lambda plan, images: 2)
    data, options = sites.arrays(), {"rule": "paper", "candidates": "hue", "seeds": 1}
    selected, compared = sda_lab.select(data, **options), sda_lab.compare(data, **options)
    looked = sda_lab.inspect(data)
    results = {
        ("runs", "show", selected["id"]): selected,
        ("runs", "show", compared["id"]): compared,
        ("inspect", looked["id"]): looked,
        ("audit", looked["id"]): sda_lab.audit(data),
    }
    for command, result in results.items():
        assert isinstance(result, dict) and result == json.loads(cli(*command, "--json")[1]) == json.loads(
            json.dumps(result)
        )
    assert selected["recipe"] == selected.transform.recipe == "hue"
    with pytest.raises(LabError, match="for each domain"):
        compared.transform(data[0][0])
    assert sda_lab.transform(compared["id"], hold_out="site", method="erm").recipe == "none"

    owners.delete(compared["id"])
    for result in results.values():
        kept = copy.deepcopy(pickle.loads(pickle.dumps(result)))
        shown = BeautifulSoup(kept._repr_html_(), "html.parser")
        chart = BeautifulSoup(shown.iframe["srcdoc"], "html.parser")
        assert kept == result and shown.select("tbody tr") and json.loads(chart.script.text)["figure"]["data"]
        assert not shown.select("b, script") and not chart.select("b")
        assert result is selected or "<b>$x$</b>" in shown.table.text


def test_importing_and_giving_arrays_loads_no_torch():
    job = "sda_lab.inspect((numpy.zeros((6, 16, 16)), [0, 1] * 3))._repr_html_()"
    subprocess.run(
        [sys.executable, "-c", f"import sys, numpy, sda_lab; {job}; sys.exit('torch' in sys.modules)"],
        check=True,
    )


def test_the_example_runs(tmp_path, monkeypatch):
    # The kernel must be this Python, whichever kernels the machine has.
    for variable in ("JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples/from_python.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    looked, selected, compared = (one["text/html"] for one in shown if "text/html" in one)
    assert (
        "120 pictures" in looked
        and "selected your shuffled colours" in selected.lower()
        and "Your recipe" in compared
    )
    assert any("image/png" in one for one in shown)

import json
import socket

import pytest
import torch

import sda_lab
from sda_lab.pages.parts.candidates import TABLE_5


@pytest.fixture
def as_json(cli):
    def run(*arguments):
        status, output, errors = cli(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


@pytest.fixture
def shared_trials(tmp_path_factory, monkeypatch):
    """Runs in one home reuse each other's trials."""
    monkeypatch.setenv("SDA_LAB_HOME", str(tmp_path_factory.getbasetemp() / "rotated-mnist"))


@pytest.mark.parametrize("angle", [0, 30, 60, 90])
@pytest.mark.usefixtures("no_graph")
def test_rotation_alone_is_selected(angle, as_json, shared_trials):
    result = as_json("select", "rotated-mnist", "--hold-out", angle, "--rule", "paper")
    assert result["selected"] == ["rotation"]
    assert result["verdict"].startswith("The paper’s rule selected rotation")
    accuracy = {one["name"]: one["domain_accuracy"] for one in result["candidates"]}
    assert len(accuracy) == 11 and accuracy["none"] > 0.75 and accuracy["rotation"] < 0.45
    assert all(one["standard_error"] > 0 and len(one["accuracies"]) == 5 for one in result["candidates"])


@pytest.mark.usefixtures("no_graph")
def test_wider_rotations_hide_more_as_in_table_5(shared_trials):
    result = sda_lab.select("rotated-mnist", hold_out=0, candidates=TABLE_5, rule="paper")
    accuracies = [one["domain_accuracy"] for one in result["candidates"]]
    assert accuracies == sorted(accuracies, reverse=True)
    assert result["selected"] == ["rotation"]


@pytest.mark.usefixtures("no_graph")
def test_compare_shows_the_gain_on_the_unseen_angle(as_json, shared_trials):
    result = as_json(
        "compare",
        "rotated-mnist",
        "--hold-out",
        90,
        "--seeds",
        1,
        "--candidates",
        "rotation,hue",
        "--rule",
        "guarded",
    )
    erm, sda = result["results"]
    assert (erm["method"], sda["method"], sda["held_out"]) == ("erm", "sda", "90")
    assert sda["recipe"].startswith("rotation")
    assert erm["accuracy"] < 0.85 and sda["accuracy"] > 0.94
    assert sda["standard_error"] is None


@pytest.mark.steps(20)
def test_a_run_is_listed_shown_exported_and_deleted(cli, as_json, tmp_path):
    status, text, progress = cli(
        "select", "rotated-mnist", "--candidates", "rotation", "--seeds", 2, "--rule", "paper"
    )
    assert status == 0 and "selected" in text and "100%" in progress
    (run,) = as_json("runs")["runs"]
    assert run["status"] == "finished"
    assert as_json("runs", "show", run["id"]) == as_json("runs", "resume", run["id"])
    as_json("runs", "export", run["id"], "--output", tmp_path / "run.json")
    assert json.loads((tmp_path / "run.json").read_text())["report"]["version"] == 3
    assert cli("runs", "cancel", run["id"])[0] == 2
    as_json("runs", "delete", run["id"])
    assert as_json("runs", "list") == {"runs": []}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("select nowhere", "no data set called “nowhere”"),
        ("select rotated-mnist --hold-out 45", "0, 30, 60 and 90"),
        ("select rotated-mnist --seeds 0", "number of repeats"),
        ("select rotated-mnist --seed -1", "seed must be"),
        ("select rotated-mnist --candidates none", "at least one candidate"),
        ("select rotated-mnist --candidates rotate", "Did you mean rotation"),
        ("select rotated-mnist --model nothing", "no model called"),
        ("select rotated-mnist --effort huge", "invalid choice"),
        ("compare rotated-mnist --methods magic", "no method called"),
        ("compare rotated-mnist --methods ,", "at least one method"),
        ("select rotated-mnist --size 33", "even number"),
        ("select rotated-mnist --layout class/domain", "path of your files"),
        ("select rotated-mnist --label-noise 0.1", "colored-mnist alone"),
        ("select colored-mnist --label-noise 2", "label noise"),
        ("select colored-mnist:0.1", "three flip rates"),
        ("select colored-mnist --hold-out first", "at least two sites"),
        ("runs show", "Name the run"),
        ("runs resume 123", "no run “123”"),
        ("--max-runs 2", "Add --shared"),
        ("--shared --max-runs 0", "max runs"),
        ("--port 70000", "between 1 and 65535"),
        pytest.param(
            "select rotated-mnist --device cuda",
            "no CUDA",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA is present"),
        ),
    ],
)
def test_bad_input_gets_a_sentence_and_leaves_no_run(command, cause, cli, as_json):
    status, output, errors = cli(*command.split())
    assert (status, output) == (2, "") and cause in errors
    assert as_json("runs") == {"runs": []}


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, errors = cli("--port", taken.getsockname()[1])
    assert status == 2 and "Choose another" in errors

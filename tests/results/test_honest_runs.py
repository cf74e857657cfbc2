import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from sda_lab import LabError, compare
from tests.files import encoded, tinted_files, write_folder

PLAIN = {"methods": "erm", "seeds": 1, "rule": "paper"}


def test_pure_noise_with_classes_at_95_to_5_is_said_to_have_learnt_nothing(tmp_path, cli):
    rng = np.random.default_rng(0)
    files = {
        f"{site}/{'ill' if number < 5 else 'well'}/{number}.png": encoded(
            Image.fromarray(rng.integers(256, size=(16, 16, 3), dtype=np.uint8))
        )
        for site in "abc"
        for number in range(100)
    }
    run = compare(write_folder(tmp_path / "noise", files), hold_out="a", **PLAIN)
    (result,) = run["results"]
    assert result["accuracy"] > 0.85 and result["balanced_accuracy"] == pytest.approx(0.5, abs=0.11)
    assert result["interval"][0] < 0.5 < result["interval"][1] and result["beats_guessing"] is False
    assert "learnt nothing" in run["verdict"].split(".")[0] and "“ill”" in run["verdict"]
    assert f"{result['accuracy']:.1%}" not in run["verdict"]

    (row,) = csv.DictReader(io.StringIO(cli("runs", "table", run["id"], "--format", "csv")[1]))
    figures = [float(row[name]) for name in ("value", "interval_low", "interval_high", "guessing")]
    assert figures == [result["balanced_accuracy"], *result["interval"], 0.5]
    assert "Guessing" in cli("runs", "table", run["id"], "--format", "markdown")[1]


@pytest.mark.steps(30)
def test_copies_of_training_images_are_not_scored_and_the_result_says_so(tmp_path):
    clean = write_folder(tmp_path / "clean", tinted_files(20, side=16))
    leaky = shutil.copytree(clean, tmp_path / "leaky")
    for path in sorted(leaky.glob("green/*/*.png"))[::2]:
        shutil.copy(path, leaky / "red" / path.parent.name / f"copy of {path.name}")
    without, with_copies = (compare(folder, hold_out="red", **PLAIN) for folder in (clean, leaky))
    for key in ("accuracy", "balanced_accuracy", "interval", "test_images", "by_class"):
        assert with_copies["results"][0][key] == without["results"][0][key]
    assert "left out of every score: 10 of “red”" in " ".join(with_copies["notes"])
    assert not any("opies" in note for note in without["notes"])

    shutil.rmtree(leaky / "red")
    shutil.copytree(leaky / "green", leaky / "red")
    with pytest.raises(LabError, match="Every picture of “red” is a copy"):
        compare(leaky, hold_out="red", **PLAIN)

import csv
import io

import numpy as np
import pytest

from sda_lab.core.data.catalogue import locate, open_dataset
from sda_lab.core.errors import LabError
from sda_lab.core.experiments import method
from sda_lab.core.runs import launch, scoreboard, store
from tests.files import tinted_files, write_zip


def test_a_board_names_its_bars_and_its_figures_agree_with_the_pictures(tmp_path, monkeypatch):
    monkeypatch.setattr(method, "TRIED_STEPS", 60)
    data = locate(str(write_zip(tmp_path / "own.zip", tinted_files())))
    dataset = open_dataset(data)
    specs = [scoreboard.spec(data, dataset.domain_names[0], [one]) for one in ("none", "brightness:0..0")]
    plain, wrecked = board = scoreboard.attempts([launch.run_here(spec) for spec in specs])
    assert (plain.title, wrecked.title) == ("No augmentation", "Brightness 0× to 0×")
    assert plain.site_told[0] > 0.9 and wrecked.site_told[0] < 0.8
    assert wrecked.gap == pytest.approx(wrecked.accuracy - plain.accuracy) and -wrecked.gap > 0.2
    lost, labels = scoreboard.turned_right(wrecked.scored, plain.scored)
    assert len(lost) and np.array_equal(dataset.test.labels[lost], labels)
    rows = list(csv.DictReader(io.StringIO(scoreboard.as_csv(board, "=site").decode("utf-8-sig"))))
    assert float(rows[1]["balanced_accuracy"]) == pytest.approx(wrecked.accuracy, abs=1e-4)
    assert rows[0]["left_out_site"] == "'=site"
    assert store.current(specs[0], lambda: dataset.fingerprint) and not store.current(specs[0], lambda: "new")


def test_an_unknown_recipe_is_refused():
    with pytest.raises(LabError, match="try:zoom"):
        scoreboard.spec("rotated-mnist", "0", ["zoom"])

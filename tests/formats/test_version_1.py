import json
import sqlite3
from contextlib import closing

import pytest

from sda_lab import LabError, inspect
from sda_lab.core.augment.recipe import Recipe
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.models.model import predict
from sda_lab.core.runs import store
from sda_lab.core.runs.summary import summarise
from tests.files import tinted_files
from tests.formats.stored import STORED, install


@pytest.fixture
def database(home):
    install(home)
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        yield connection


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_run_opens_whole_and_its_model_still_predicts(database):
    (run,) = store.newest_first()
    assert holds(summarise(run), json.loads((STORED / "summary.json").read_text(encoding="utf-8")))
    model = run.report.folds[0].trainings[0].model
    for name, content in list(tinted_files(20, 16).items())[:6]:
        assert predict(model, content)[1][name.split("/")[1]] > 0.5


def test_an_uploaded_data_set_opens(database):
    assert inspect("Tints")["images"] == 60


def test_a_recipe_and_a_world_open():
    assert Recipe.from_file((STORED / "recipe.json").read_bytes()).text == "hue+rotation:-15..15@0.5"
    world = open_dataset(inspect(STORED / "world.json")["id"])
    assert (world.planted, world.class_names) == (("scale",), ("0", "1", "2"))


def test_a_newer_store_is_refused(database):
    database.execute("PRAGMA user_version = 999")
    with pytest.raises(LabError, match="newer"):
        store.newest_first()

"""What is left of pictures after deleting. Every file in the home folder is searched for their bytes."""

import io
import json
import os
import subprocess
import sys

import pytest

import sda_lab
from sda_lab import LabError
from sda_lab.core import hosting
from sda_lab.core.data import holds, sites, snapshots
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.data.imports import library
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.models import stored
from sda_lab.core.runs import expiry, labelling, leftovers, models, new_sites, store
from tests.files import picture, write_zip
from tests.labelling.shapes import write_site

pytestmark = pytest.mark.steps(20)

SMALL = {"model": "scratch", "seeds": 1, "size": 16}


@pytest.fixture
def labs(tmp_path):
    """The north's classes are swapped, so that a model from the south gets it wrong."""
    for seed, name in enumerate(("north", "south")):
        write_site(tmp_path / "labs" / name, (6, 6), seed)
    north = tmp_path / "labs/north"
    for old, new in (("bar", "swap"), ("corner", "bar"), ("swap", "corner")):
        (north / old).rename(north / new)
    return tmp_path / "labs"


@pytest.fixture
def holders(labs, home):
    """Gives the top folders of the home folder in which any of the pictures lies."""
    pictures = [one.tobytes() for one in open_dataset(sda_lab.inspect(labs)["id"]).pool.pixels()]

    def holders():
        contents = {file: file.read_bytes() for file in home.rglob("*") if file.is_file()}
        found = (file for file, content in contents.items() if any(one in content for one in pictures))
        return {file.relative_to(home).parts[0] for file in found}

    return holders


def trained(data):
    return sda_lab.compare(data, methods="erm", hold_out="north", **SMALL)


def test_a_model_loses_its_pictures_with_their_last_data_set_and_still_predicts(labs, holders, cli):
    run = trained(labs)
    twin = sda_lab.inspect(labs, bits=8)["id"]
    trained(twin)
    before = sda_lab.predict(run, labs)
    assert holders() == {"datasets", "models"}
    cli("data", "delete", twin, "--with-runs")
    assert holders() == {"datasets", "models"} and [one.id for one in store.newest_first()] == [run["id"]]
    output = cli("data", "delete", "labs")[1]
    assert holders() == set() and f"sda-lab runs delete {run['id']}" in output
    from sda_lab.core.models import model

    model.load.cache_clear()
    assert sda_lab.predict(run, labs) == before
    assert len(stored.read(models.key_of(trained(labs).run, None, None)).mistake_pixels)


def test_an_upload_that_expires_leaves_no_picture_in_a_model(labs, holders, cli):
    files = {file.relative_to(labs).as_posix(): file.read_bytes() for file in labs.rglob("*.png")}
    entry = library.add_upload([("up.zip", io.BytesIO(write_zip(io.BytesIO(), files).getvalue()))])
    trained(library.save(entry.but(owner="ann")).id)
    cli("data", "delete", "labs")
    assert holders() == {"datasets", "models"}
    os.utime(entry.folder / "entry.json", (0, 0))
    expiry.sweep(hosting.Limits())
    assert holders() == set() and len(store.newest_first()) == 1


def test_a_refused_labelling_keeps_no_site(labs, holders):
    for refused in ({"checked": {"missing.png": "bar"}}, {"hold_out": "east"}):
        with pytest.raises(LabError):
            sda_lab.label(labs, labs / "north", **refused)
        assert holders() == {"datasets"}


@pytest.mark.parametrize("command", [("data", "clear"), ("data", "delete", "labs")])
@pytest.mark.parametrize("moment", ["sites.Site", "labelling.read_answers"])
def test_what_a_killed_labelling_left_goes_with_the_next_deletion(labs, holders, cli, moment, command):
    script = (
        "import os, sys, sda_lab; from sda_lab.core.data import sites;"
        "from sda_lab.core.runs import labelling;"
        f"{moment} = lambda *_, **__: os._exit(9); sda_lab.label(*sys.argv[1:], checked='any.csv')"
    )
    assert subprocess.run([sys.executable, "-c", script, labs, labs / "north"], check=False).returncode == 9
    assert holders() > {"datasets"}
    assert cli(*command)[0] == 0 and holders() == set()


def test_a_site_that_was_tried_out_goes_with_its_data_set_and_a_real_one_is_listed(
    labs, holders, cli, tmp_path
):
    dataset = open_dataset(name := sda_lab.inspect(labs)["id"])
    write_site(tmp_path / "east", (2, 2), 7)
    real = labelling.keep_site(tmp_path / "east", dataset, lambda *_: None)
    labelling.keep_domain(dataset, "south", 5)
    for site, hold_out in ((labelling.keep_domain(dataset, "north", 5), "north"), (real, None)):
        spec = make_spec(name, hold_out=hold_out, new_site=NewSite(id=site.id))
        store.add(store.new_id(), "", spec, "interrupted")
    assert holders() == {"datasets", "sites"}
    output = cli("data", "delete", "labs")[1]
    assert holders() == set() and [*sites.every()] == [real]
    assert "2 runs on it stay" in output and "“east”" in output and "“north”" not in output


def test_what_is_still_being_worked_on_is_not_swept(labs, holders):
    site = labelling.keep_domain(open_dataset(sda_lab.inspect(labs)["id"]), "north", 5)
    with new_sites.awaiting_run(site.id), holds.scratch_folder() as folder:
        new_sites.forget_waiting()
        leftovers.remove()
        assert folder.exists() and site.folder.exists()
    assert not folder.exists() and not site.folder.exists()


def test_dropped_pictures_are_listed_and_can_be_deleted(cli):
    snapshots.keep_all([("a.png", picture("red"))])
    assert "1 picture from the Augmentations page" in cli("data", "clear")[1]
    assert json.loads(cli("data", "clear", "--dropped", "--json")[1])["freed_bytes"] and not snapshots.every()

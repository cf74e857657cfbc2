import json
import shutil

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file

from sda_lab import LabError, compare
from sda_lab.core.api import find_data
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.models import stored
from sda_lab.core.runs import finished_trials, launch, local, store
from sda_lab.core.training.features import Extractor
from tests.contracts import toys
from tests.files import tinted_files, write_folder
from tests.runs.cluster import Dask

pytestmark = pytest.mark.steps(40)


@pytest.fixture(autouse=True)
def installed():
    toys.install()
    yield
    toys.uninstall()


@pytest.fixture
def images(tmp_path):
    return write_folder(tmp_path / "tinted", tinted_files(20, side=16))


@pytest.fixture
def spec(images):
    return make_spec(find_data(str(images), {}), **toys.SETTINGS)


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    import timm

    folder = tmp_path_factory.mktemp("backbone")
    timm.models._hub.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return folder


def stop_after(count, spec, monkeypatch):
    """Gives the id of a run that failed once it had saved at least `count` trials, and those trials."""
    saved, save = [], finished_trials.save

    def save_and_stop(finished):
        save(finished)
        saved.extend(finished)
        if len(saved) >= count:
            raise LabError("Stopped by the test.")

    with monkeypatch.context() as patch, pytest.raises(LabError, match="Stopped by the test"):
        patch.setattr(finished_trials, "save", save_and_stop)
        launch.run_here(spec)
    return store.newest_first()[0].id, saved


def test_they_resume_to_the_result_that_they_give_undisturbed_and_on_dask(spec, home, tmp_path, monkeypatch):
    run_id, saved = stop_after(3, spec, monkeypatch)
    performed, perform = [], local.perform_stack
    monkeypatch.setattr(local, "perform_stack", lambda *given: performed.extend(given[0]) or perform(*given))
    (fold,) = launch.resume_here(run_id).report.folds
    assert performed and not set(performed) & set(saved)

    selected, two_phases, borrowed = fold.trainings
    assert fold.selection.verdict.endswith("is darkest.") and selected.recipe == fold.selection.recipe
    assert two_phases.curves[0][-1].epochs == 1.25 * borrowed.curves[0][-1].epochs
    assert two_phases.validation[0] > 0.7

    monkeypatch.setenv("SDA_LAB_HOME", str(home / "on-dask"))
    dask = Dask(tmp_path, preload="tests.contracts.toys")
    try:
        dask.add_worker()
        dask.client.wait_for_workers(1, timeout=120)
        on_dask = spec.but(data=find_data(str(tmp_path / "tinted"), {}), scheduler=dask.address)
        run_id, _ = stop_after(5, on_dask, monkeypatch)
        assert launch.resume_here(run_id).report.folds == (fold,)
    finally:
        dask.close()


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.steps(5)
@pytest.mark.usefixtures("no_graph")
def test_changing_the_held_out_images_changes_no_fitted_training(is_frozen, backbone, tmp_path):
    # At 16 pixels two of the ones pass for copies of each other, unless enough others look as much alike.
    images = write_folder(tmp_path / "larger", tinted_files(20, side=28))

    def weights(folder):
        settings = {
            "model": backbone if is_frozen else "scratch",
            "size": 16,
            "rule": "paper",
            "recipe": "borrow:0.5..1",
        }
        # While green is held out, the step is fitted to red too, and fills the cache with blue's features.
        for held_out in ("green", "red"):
            run = compare(folder, hold_out=held_out, methods="", seeds=1, **settings)
        key = store.get(run["id"]).report.folds[0].trainings[0].model
        return {
            name: one.tobytes() for name, one in load_file(stored.path_of(key)).items() if name != "mistakes"
        }

    def spoiled(domain):
        copy, rng = shutil.copytree(images, tmp_path / f"other {domain}"), np.random.default_rng(0)
        for path in copy.glob(f"{domain}/*/*.png"):
            Image.fromarray(rng.integers(256, size=(28, 28, 3), dtype=np.uint8)).save(path)
        return copy

    assert weights(images) == weights(spoiled("red")) != weights(spoiled("green"))


@pytest.mark.steps(5)
@pytest.mark.usefixtures("no_graph")
def test_a_fitted_steps_features_are_cached_for_each_set_of_training_domains(images, backbone, monkeypatch):
    recipes, compute = [], Extractor._compute
    monkeypatch.setattr(
        Extractor, "_compute", lambda *given: recipes.append(given[1].recipe.text) or compute(*given)
    )
    for recipe in ("borrow", "hue"):
        compare(images, methods="", recipe=recipe, model=backbone, size=16, seeds=1, rule="paper")
    assert (recipes.count("borrow"), recipes.count("hue")) == (3 * 2, 3)


def test_a_method_that_needs_pixels_is_refused_a_frozen_model(images, backbone):
    with pytest.raises(LabError, match="Domains first would need the pixels"):
        compare(images, methods="domains-first", model=backbone, tuning="frozen")
    assert not store.newest_first()


@pytest.mark.steps(5)
def test_a_run_is_still_listed_and_opens_once_they_are_gone(spec, cli, tmp_path, monkeypatch):
    from streamlit.testing.v1 import AppTest

    stopped, _ = stop_after(1, spec.but(seed=1), monkeypatch)
    run_id = launch.run_here(spec).id
    before = json.loads(cli("runs", "show", run_id, "--json")[1])
    toys.uninstall()
    store._parsed.cache_clear()

    assert run_id in cli("runs")[1] and "domains-first" in cli("runs", "show", run_id)[1]
    assert json.loads(cli("runs", "show", run_id, "--json")[1])["results"][1] == before["results"][1]
    for verb in ("report", "export", "model"):
        assert cli("runs", verb, run_id, "--output", tmp_path / verb)[0] == 0
    assert cli("runs", "open", tmp_path / "export")[0] == 0
    status, _, error = cli("runs", "resume", stopped)
    assert status == 2 and "no rule called “darkest”" in error
    monkeypatch.setattr("streamlit.page_link", lambda *_, **__: None)
    for parameters in ({}, {"run": run_id}):
        page = AppTest.from_string("from sda_lab.pages import runs; runs.render()", default_timeout=60)
        page.query_params.update(parameters)
        assert not page.run().exception and not page.warning

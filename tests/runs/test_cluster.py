"""A real scheduler and two worker processes on loopback. They share no folder with the run."""

import socket
import sys
import threading

import distributed
import pytest

from sda_lab import LabError
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.experiments import context, efforts
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.models import stored
from sda_lab.core.runs import finished_trials as stored_trials
from sda_lab.core.runs import labelling, launch, owners, reviews, store
from sda_lab.core.runs.cluster import client, remote
from tests.runs.cluster import Dask
from tests.runs.test_queue import eventually, finished_trials

pytestmark = pytest.mark.steps(20)


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    cluster.workers = [cluster.add_worker(), cluster.add_worker()]
    cluster.client.wait_for_workers(2, timeout=120)
    yield cluster
    cluster.close()


@pytest.fixture
def locally():
    """Runs a spec here, with no trial to reuse."""

    def run(spec):
        for one in store.newest_first():
            owners.delete(one.id)
        assert not finished_trials()
        return launch.run_here(spec.but(scheduler=None)).report

    return run


def busy(dask):
    return sum(dask.client.run(lambda dask_worker: dask_worker.state.executing_count).values())


def test_results_and_models_equal_the_local_ones_and_data_travels_once(dask, tints, locally, monkeypatch):
    sent, run = [], distributed.Client.run

    def run_and_record(self, function, *arguments, **options):
        if function is remote.receive:
            sent.extend((worker, *arguments[:3]) for worker in options["workers"])
        return run(self, function, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "run", run_and_record)
    spec = make_spec(
        tints, hold_out="red", methods="erm,sda", candidates="hue", seeds=1, scheduler=dask.address
    )
    report = launch.run_here(spec).report
    model = stored.path_of(report.folds[0].trainings[1].model).read_bytes()

    assert report.device == "cluster (2 workers, CPU)"
    assert len(sent) == len(set(sent)) and len({worker for worker, *_ in sent}) == 2
    assert report.folds == locally(spec).folds
    assert model == stored.path_of(report.folds[0].trainings[1].model).read_bytes()


def test_a_new_site_travels_too_and_gets_the_local_labels(dask, tints, locally):
    small = {"rule": "paper", "candidates": "hue", "seeds": 1, "images_per_domain": 12, "hold_out": "red"}

    def spec():
        site = NewSite(id=labelling.keep_domain(open_dataset(tints), "red", 45).id)
        return make_spec(tints, new_site=site, scheduler=dask.address, **small)

    there = launch.run_here(spec())
    assert len(reviews.of(there).basis()[0]) == there.report.new_site.pictures
    owners.delete(there.id)
    assert there.report.new_site == locally(spec()).new_site


def test_a_backbone_travels_to_workers_that_cannot_see_it(dask, tints, locally, tmp_path, monkeypatch):
    import timm

    folder = tmp_path / "model"
    timm.models._hub.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    pack = client.parcels.of_backbone

    def pack_and_hide(backbone):
        parcel = pack(backbone)
        folder.rename(tmp_path / "hidden")
        return parcel

    monkeypatch.setattr(client.parcels, "of_backbone", pack_and_hide)
    spec = make_spec(
        tints, model=folder, size=32, candidates="hue", rule="paper", seeds=2, scheduler=dask.address
    )
    report = launch.run_here(spec).report
    (tmp_path / "hidden").rename(folder)
    assert report.folds == locally(spec).folds


def test_curves_arrive_live_and_cancelling_frees_the_workers(dask, tints, monkeypatch):
    def endless(*arguments):
        plans = efforts.plans_for(*arguments)
        return efforts.Plans(plans.selection, plans.training.but(min_steps=10**9))

    def cancel_at_the_first_curve(report):
        if report.folds[0].trainings[0].curves:
            assert report.progress.activity.startswith("Training with no augmentation") and busy(dask)
            owners.cancel(store.with_status("running")[0])

    monkeypatch.setattr(context, "plans_for", endless)
    spec = make_spec(tints, hold_out="red", methods="erm", rule="paper", scheduler=dask.address)
    with pytest.raises(LabError, match="was cancelled"):
        launch.run_here(spec, cancel_at_the_first_curve)
    eventually(lambda: not busy(dask))


def test_a_worker_of_another_version_is_refused(dask, tints, monkeypatch):
    monkeypatch.setattr(remote, "ENGINE", 99)
    with pytest.raises(LabError, match=r"needs SDA Lab .*engine 99"):
        launch.run_here(make_spec(tints, scheduler=dask.address))


def test_a_device_that_the_workers_lack_is_refused(dask, tints):
    with pytest.raises(LabError, match="Not every worker"):
        launch.run_here(
            make_spec(tints, device="mps" if sys.platform == "linux" else "cuda", scheduler=dask.address)
        )


def test_a_killed_worker_loses_nothing_and_a_stopped_run_resumes(dask, tints, locally, monkeypatch):
    spec = make_spec(tints, candidates="hue", rule="paper", seeds=8, scheduler=dask.address)
    save = stored_trials.save

    def save_and_make_trouble(finished):
        save(finished)
        dask.workers[0].kill()  # with trials under way, and more waiting
        if finished_trials() == 14:
            raise LabError("Stopped by the test.")

    monkeypatch.setattr(stored_trials, "save", save_and_make_trouble)
    with pytest.raises(LabError, match="Stopped by the test"):
        launch.run_here(spec)
    monkeypatch.setattr(stored_trials, "save", save)
    assert launch.resume_here(store.newest_first()[0].id).report.folds == locally(spec).folds


def test_a_scheduler_with_no_workers_and_a_lost_one_are_named(tmp_path, tints, monkeypatch):
    empty = Dask(tmp_path)
    spec = make_spec(tints, scheduler=empty.address)
    try:
        monkeypatch.setattr(client, "FIRST_WORKER_SECONDS", 0)
        with pytest.raises(LabError, match="has no workers"):
            launch.run_here(spec)
        empty.client.close()
        monkeypatch.setattr(client, "FIRST_WORKER_SECONDS", 600)
        monkeypatch.setattr(client, "CONNECT_SECONDS", 2)
        threading.Timer(1, empty.scheduler.kill).start()
        with pytest.raises(LabError, match=r"was lost|Cannot reach"):
            launch.run_here(spec)
    finally:
        empty.close()


def test_an_unreachable_or_misspelt_scheduler_gives_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(client, "CONNECT_SECONDS", 1)
    with socket.socket() as ours:  # bound, so that no other program is on the port, and not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        status, _, error = cli("select", "rotated-mnist", "--scheduler", address)
    assert status == 2 and f"Cannot reach a Dask scheduler at {address}" in error and "Traceback" not in error
    status, _, error = cli("select", "rotated-mnist", "--scheduler", "my cluster")
    assert status == 2 and "is not a scheduler’s address" in error

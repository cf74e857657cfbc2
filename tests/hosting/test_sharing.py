"""Ann's finished run on her upload, and what Bob can get at."""

import json

import pytest

from sda_lab import LabError
from sda_lab.core.data import catalogue
from sda_lab.core.data.imports import library
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.hosting import HOST
from sda_lab.core.reports import bundle, page
from sda_lab.core.runs import owners, store
from sda_lab.core.runs.database import transaction
from tests.formats.stored import STORED, install


@pytest.fixture
def run(home, be):
    install(home)
    (run,) = store.newest_first()
    library.save(library.get(run.spec.data).but(owner="ann"))
    report = run.report.but(fingerprint=catalogue.open_dataset(run.spec.data).fingerprint)
    with transaction() as database:
        database.execute("UPDATE run_owners SET owner = 'ann'")
        database.execute("UPDATE runs SET report = ?", (report.model_dump_json(),))
    be("ann")
    return store.get(run.id)


def opens(run):
    """Whether the run opens, and whether its data set does."""
    found = []
    for attempt in (lambda: store.get(run.id), lambda: catalogue.open_dataset(run.spec.data)):
        try:
            found.append(bool(attempt()))
        except LabError as error:
            found.append("has not shared" not in str(error))
    assert (run.spec.data in catalogue.titles(run.spec.data)) == found[1]
    return found


def test_an_id_opens_nothing_unless_its_owner_is_sharing_it(run, be):
    entry = library.get(run.spec.data)
    for run_on, data_on in ((False, False), (True, False), (False, True), (False, False)):
        be("ann")
        owners.share(run.id, run_on)
        library.share(entry, data_on)
        assert opens(run) == [True, True]
        be("bob")
        assert opens(run) == [run_on or data_on, data_on]
    for share in (lambda: owners.share(run.id, True), lambda: library.share(entry, True)):
        with pytest.raises(LabError, match="someone else’s"):
            share()


def test_a_new_site_is_private_even_if_it_is_labelled_from_a_benchmark(run, be):
    spec = run.spec.but(data="rotated-mnist", methods=(), hold_out=None, new_site=NewSite(id="site-0"))
    store.add(run_id := store.new_id(), "", spec, "cancelled")
    be("bob")
    with pytest.raises(LabError, match="has not shared"):
        store.get(run_id)


def test_a_report_and_a_bundle_name_no_id_even_of_what_is_shared(run, be):
    library.share(library.get(run.spec.data), True)
    fields = bundle.of_run(run)
    for text in (page.of_run(run), json.dumps(fields)):
        assert run.id not in text and run.spec.data not in text
    be("bob")
    alias = fields["spec"]["data"]
    assert alias not in catalogue.titles(alias) and not owners.of(fields["id"])
    for content in (json.dumps(fields).encode(), (STORED / "bundle.json").read_bytes()):
        assert "<img src" not in page.of_run(store.get(bundle.open_file(content))).split("<script>")[0]
    be(HOST)
    assert catalogue.locate(alias) == run.spec.data


def test_a_report_can_be_written_without_pictures(run, be, cli, tmp_path):
    be(HOST)
    for flags, has_pictures in (((), True), (("--no-pictures",), False)):
        output = cli("runs", "report", run.id, "-o", file := tmp_path / "report.html", *flags)[1]
        assert ('<img src="data:' in file.read_text(encoding="utf-8")) == has_pictures
        assert ("no picture" in output) != has_pictures

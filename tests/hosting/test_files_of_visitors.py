import io
import json
import os
import time

import pytest

from sda_lab import LabError
from sda_lab.core import hosting
from sda_lab.core.causal import files as graph_files
from sda_lab.core.causal import store as graphs
from sda_lab.core.data import catalogue, decode, pacs, snapshots
from sda_lab.core.data.imports import library
from sda_lab.core.data.imports.source import Reading
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.hosting import HOST
from sda_lab.core.runs import expiry, store
from tests.files import picture, sites, write_folder, write_zip


def upload(files=None):
    content = write_zip(io.BytesIO(), files or sites()).getvalue()
    return library.add_upload([("sites.zip", io.BytesIO(content))])


def test_a_shared_upload_can_be_used_by_its_id_but_not_listed_or_changed(be):
    be("ann")
    library.share(entry := upload(), True)
    be("bob")
    assert entry.id not in catalogue.titles() and entry.id in catalogue.titles(entry.id)
    assert len(catalogue.open_dataset(entry.id).pool) == 10
    for change in (library.delete, library.save, lambda one: library.rename(one, "mine")):
        with pytest.raises(LabError, match="someone else’s"):
            change(entry)
    assert library.get(entry.id) == entry and upload().title == entry.title


def test_the_host_can_tell_their_data_from_a_visitors(be, cli):
    be("ann")
    theirs = upload()
    be(HOST)
    own = upload()
    listed = json.loads(cli("data", "--json")[1])["data"]
    assert {one["id"]: one["added_by"] for one in listed} == {theirs.id: "visitor", own.id: "host"}


def test_each_has_their_own_drawing_and_saved_graphs(be):
    graph = graph_files.presets()["figure-1"]
    for name in (HOST, "ann", "bob"):
        be(name)
        assert (graphs.current(), graphs.saved()) == (None, {})
        graphs.set_current(graphs.save(graph, name or "host"))
    be("ann")
    assert graphs.current().title == "ann" and list(graphs.saved()) == ["ann"]


def test_the_servers_folders_are_out_of_reach(be, tmp_path):
    folder = write_folder(tmp_path / "private", sites())
    own = library.save(library.for_path(folder, Reading()))
    be("ann")
    assert own.id not in catalogue.titles()
    for read in (catalogue.existing_path, catalogue.locate, lambda _: pacs.entry(catalogue.quietly)):
        with pytest.raises(LabError, match="only its host"):
            read(str(folder))
    table = f"path,domain,label\n{folder}/north/cat/0.png,a,b\n{'../' * 4}private/north/cat/1.png,a,b"
    entry = library.add_upload([("table.csv", io.BytesIO(table.encode()))])
    with pytest.raises(LabError, match=r"No row of table\.csv leads to a picture"):
        catalogue.open_dataset(entry.id)


@pytest.mark.parametrize(
    ("limits", "extra", "cause"),
    [
        ({"max_uploads": 0}, b"", "takes no data sets"),
        ({"max_images": 9}, b"", "limit on this server is 9"),
        ({"max_megabytes": 1}, os.urandom(2**21), "limit on this server is 1 MB"),
        ({"max_megabytes": 1}, bytes(2**23), "Unpacked"),
    ],
    ids=["none", "images", "size", "unpacked size"],
)
def test_an_upload_past_a_limit_is_refused(be, limits, extra, cause):
    be("ann", **limits)
    with pytest.raises(LabError, match=cause):
        catalogue.open_dataset(upload(sites() | {"notes.txt": extra}).id)


def test_deleting_an_upload_makes_room_for_another(be):
    be("ann", max_uploads=1)
    first = upload()
    with pytest.raises(LabError, match="Delete one"):
        upload()
    library.delete(first)
    assert [upload()] == library.entries()


def drop(colour):
    (name,), _ = snapshots.keep_all([("a.png", picture(colour))])
    return name


def test_the_limit_on_a_pictures_size_follows_its_owner_and_not_its_reader(be, monkeypatch):
    monkeypatch.setattr(decode, "MAX_SHARED_MEGAPIXELS", 0.002)
    files = sites() | {"north/cat/large.png": (large := picture("red", size=(50, 50)))}
    be(HOST)
    hosts = upload(files)
    be("ann")
    assert [len(catalogue.open_dataset(one.id).pool) for one in (hosts, upload(files))] == [11, 10]
    kept, (problem,) = snapshots.keep_all([("a.png", large)])
    assert not kept and "megapixels" in problem


def test_a_large_file_cannot_pass_for_a_world(be):
    be("ann", max_uploads=0)
    with pytest.raises(LabError, match="too large to be a world"):
        library.add_upload([("junk.json", io.BytesIO(bytes(3 * 10**6)))])


def test_old_uploads_expire_unless_they_are_the_hosts_or_a_run_needs_them(be, monkeypatch):
    be("ann")
    old, needed, dropped = upload(), upload(), drop("red")
    store.add(store.new_id(), "", make_spec(needed.id), "queued")
    be(HOST)
    hosts, hosts_picture, now = upload(), drop("blue"), time.time()
    for days, left in ((6.9, {old, needed, hosts}), (7.1, {needed, hosts})):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        expiry.sweep(hosting.limits())
        assert set(library.entries()) == left
    assert not old.folder.exists() and snapshots.load(hosts_picture).any()
    be("ann")
    with pytest.raises(LabError, match="expired"):
        snapshots.load(dropped)

import os

import pytest

from sda_lab import LabError
from sda_lab.core import hosting
from sda_lab.core.api import run_review
from sda_lab.core.data import sites
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.spec import NewSite
from sda_lab.core.runs import expiry, labelling, launch, owners
from tests.labelling.shapes import write_site


def test_a_visitors_new_sites_are_limited_private_to_change_and_expire(be, tmp_path):
    dataset = open_dataset("rotated-mnist")

    def upload(seed, count=2):
        write_site(tmp_path / str(seed), (count, count), seed)
        return labelling.keep_site(tmp_path / str(seed), dataset, lambda *_: None, is_upload=True)

    be("ann", max_images=5, max_uploads=1)
    with pytest.raises(LabError, match="limit on this server is 5"):
        upload(0, 3)
    with pytest.raises(LabError, match="only its host"):
        labelling.site_at(str(tmp_path), dataset, lambda *_: None)
    upload(1)
    site = upload(2)
    assert [one.id for one in sites.every()] == [site.id]
    run_id = launch.submit(make_spec("rotated-mnist", new_site=NewSite(id=site.id)))
    with pytest.raises(LabError, match="keeps 1 new site"):
        upload(3)
    owners.cancel(run_id)

    be("bob")
    with pytest.raises(LabError, match="someone else’s"):
        run_review(run_id, None, {site.files[0]: "1"})

    be(hosting.HOST)
    os.utime(site.folder / "site.json", (0, 0))
    expiry.sweep(hosting.Limits())
    assert not site.folder.exists()

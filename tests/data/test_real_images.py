import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from sda_lab.core.data import blood
from sda_lab.core.data.catalogue import locate, open_dataset
from sda_lab.core.errors import LabError

RED = (255, 0, 0)


def picture(size, red_box, kind):
    image, file = Image.new("RGB", size), io.BytesIO()
    image.paste(RED, red_box)
    image.save(file, kind)
    return file.getvalue()


def boxes(*names):
    box = "<bndbox><xmin>500</xmin><ymin>10</ymin><xmax>630</xmax><ymax>90</ymax></bndbox>"
    objects = "".join(f"<object><name>{one}</name>{box}</object>" for one in names)
    return f"<annotation>{objects}</annotation>".encode()


# Each picture is red exactly where it should be cut.
WBC = {
    "Class Labels of Dataset 1.csv": b"image ID,class label\r\n1,2\r\n2,5\r\n",
    "Class Labels of Dataset 2.csv": b"image ID,class\r\n7,4\r\n",
    "Dataset 1/001.bmp": picture((120, 120), (0, 0, 120, 120), "bmp"),
    "Dataset 2/007.bmp": picture((300, 300), (40, 40, 260, 260), "bmp"),
}
BCCD = {
    "BCCD/JPEGImages/BloodImage_00003.jpg": picture((640, 480), (340, 0, 640, 300), "png"),
    "BCCD/Annotations/BloodImage_00003.xml": boxes("RBC", "WBC"),
    "BCCD/Annotations/BloodImage_00004.xml": boxes("WBC", "WBC"),
}
LABELS = b",Image,Category\n,3,MONOCYTE\n,4,MONOCYTE\n,5,NEUTROPHIL\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The three files of a stand-in for GitHub."""
    paths = [tmp_path / "github" / source for source in blood.SOURCES]
    for path in paths:
        path.parent.mkdir(parents=True)
    for path, files in zip(paths, (WBC, BCCD), strict=False):
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            for name, content in (files | {"README": b"not checked"}).items():
                archive.writestr(f"top/{name}", content)
    paths[2].write_bytes(LABELS)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "github")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(blood, "GITHUB", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(blood, "CONTENT", blood.digest(WBC | BCCD | {"labels.csv": LABELS}))
        yield paths
        server.shutdown()


def test_each_laboratory_is_cut_and_labelled_and_comes_only_once(served):
    entry = blood.entry(lambda *_: None)
    with ZipFile(entry.location) as archive:
        names = archive.namelist()
        assert all((np.asarray(Image.open(archive.open(name))) == RED).all() for name in names)
    assert names == ["Tecom/lymphocyte/1.png", "CellaVision/eosinophil/7.png", "BCCD/monocyte/3.png"]
    served[0].unlink()
    assert blood.entry(lambda *_: None) == entry


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda paths: paths[1].unlink(), "cannot be downloaded"),
        (lambda paths: paths[0].write_bytes(b"<html>Sign in"), "not the blood cells"),
        (lambda paths: paths[2].write_bytes(LABELS.replace(b"MONO", b"LYMPHO")), "not the blood cells"),
    ],
)
def test_a_broken_download_says_so_and_leaves_nothing(served, home, damage, words):
    damage(served)
    with pytest.raises(LabError, match=words):
        locate("blood-cells")
    assert not [*(home / "datasets").glob("*")]


def test_the_second_collection_is_scikit_learns():
    dataset, theirs = open_dataset(locate("digit-collections")), load_digits()
    images = dataset.training_images(["UCI"])
    assert np.array_equal(images.labels, theirs.target) and len(dataset.pool) == 2 * len(images)
    shrunk = np.asarray(Image.fromarray(images.pixels()[5, 0]).resize((8, 8), Image.Resampling.BOX))
    assert np.corrcoef(shrunk.ravel(), theirs.data[5])[0, 1] > 0.95

"""A downloaded predict.py joins the readers into one file, and must read rare kinds as the app does."""

import io
import runpy
import zipfile

import numpy as np

from sda_lab.core.data.decode import decode
from sda_lab.core.data.formats.view import View
from sda_lab.core.models import bundle
from sda_lab.core.runs import models, store
from tests.data.test_pictures import CONTENTS, FOUR_BANDS, NO_DATA, in_32_bits
from tests.files import tiff
from tests.formats.stored import install


def test_the_joined_readers_give_the_apps_pixels(home, tmp_path):
    install(home)
    (run,) = store.newest_first()
    zipfile.ZipFile(io.BytesIO(bundle.pack(models.of(run)[0].key))).extractall(tmp_path / "model")
    joined = runpy.run_path(tmp_path / "model" / "predict.py")
    for content in (
        *(make(0.4) for make in NO_DATA.values()),
        *(make() for make in FOUR_BANDS.values()),
        *(tiff(values, **options, bigtiff=True, byteorder=">") for values, options in CONTENTS.values()),
        in_32_bits(1000, DoseGridScaling=0.001),
    ):
        picture, view = joined["open_picture"](content, 16), joined["View"]()
        image = picture.as_rgb(view.fitted_to([picture.span(view)]))
        assert np.array_equal(joined["squeezed"](image, 16), decode(content, 16, view=View()))

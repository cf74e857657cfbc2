"""A download runs in an environment that holds only the packages which its script names."""

import re
import shutil
import subprocess
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from sda_lab.core.models.bundle import pack
from sda_lab.core.runs import models, store
from tests.files import tinted_files
from tests.formats.stored import install


def with_requirements(names, found):
    for name in names:
        if (package := distribution(name)).name not in found:
            found[package.name] = package
            needed = map(Requirement, package.requires or ())
            with_requirements(
                [one.name for one in needed if not one.marker or one.marker.evaluate({"extra": ""})], found
            )
    return found


def test_the_script_needs_nothing_that_it_does_not_name(home, tmp_path):
    install(home)
    (tmp_path / "model.zip").write_bytes(pack(models.key_of(store.newest_first()[0], None, None)))
    shutil.unpack_archive(tmp_path / "model.zip", tmp_path / "model")
    script = tmp_path / "model" / "predict.py"
    named = re.search(r"pip install (.*)", script.read_text(encoding="utf-8"))[1].split()

    venv.create(tmp_path / "bare", symlinks=True)
    (packages,) = (tmp_path / "bare").glob("lib/*/site-packages")
    for package in with_requirements(named, {}).values():
        for top in {Path(file).parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))

    name, content = next(iter(tinted_files(20, 16).items()))
    (tmp_path / "picture.png").write_bytes(content)
    done = subprocess.run(
        [tmp_path / "bare/bin/python", "-I", script, tmp_path / "picture.png"], capture_output=True, text=True
    )
    assert f": {name.split('/')[1]} (" in done.stdout, done.stderr

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest

from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.paths import ROOT
from tests.browser.harness import Server
from tests.browser.visitor import Visitor
from tests.labelling.shapes import write_site


def test_torch_is_not_loaded_before_it_is_needed():
    pages = ["start", "lessons", "select", "runs", "data", "graph"]
    modules = ", ".join(f"sda_lab.{one}" for one in ["app", "core.cli", *(f"pages.{page}" for page in pages)])
    check = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree that is a git repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "checkout"
    clutter = shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__", "build", "*.egg-info")
    shutil.copytree(ROOT, folder, ignore=clutter)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m all"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


def installed(source, way, folder):
    """Gives the `sda-lab` and the site-packages of a new environment, which borrows only the dependencies."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    site, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    # Python reads no .pth file in a folder that a .pth file names, so the editable checkout stays unseen.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [scripts / "python", "-m", "pip"]
    offline = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    package = f"git+{source.as_uri()}"
    if way == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", folder, source], check=True)
        (package,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--ignore-installed", "--no-compile", package], check=True)
    return scripts / "sda-lab", site


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


async def errors_on_pages(url):
    visitor = Visitor(url)
    await visitor.arrive()
    await visitor.open("")
    await visitor.open("lessons")
    assert visitor.find("button", "Begin")
    await visitor.leave()
    return visitor.errors


def test_installed_outside_the_checkout_it_holds_everything_and_runs(source, tmp_path, home, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    command, site = installed(source, "wheel", tmp_path / "from-wheel")
    command_from_git, site_from_git = installed(source, "git", tmp_path / "from-git")
    assert contents(site / "sda_lab") == contents(site_from_git / "sda_lab")
    for folder in ("core", "pages", "assets", ".streamlit"):
        for path in (source / folder).rglob("*.*"):
            assert (site / "sda_lab" / path.relative_to(source)).exists(), path
    assert (site / "sda_lab/py.typed").exists()

    def as_json(*arguments):
        small = ["--rule", "paper", "--candidates", "hflip", "--seeds", "1", "--size", "16", "--json"]
        return json.loads(subprocess.check_output([*arguments, *small], cwd=tmp_path))

    for seed, place in enumerate(("labs/a", "labs/b", "labs/c", "new")):
        truth = write_site(tmp_path / place, (10, 10), seed)
    compared = as_json(command, "compare", "labs", "--hold-out", "c")
    assert [(one["method"], one["test_images"]) for one in compared["results"]] == [("erm", 20), ("sda", 20)]
    labelled = as_json(command_from_git, "label", "labs", "--new", "new", "--no-adapt")
    assert {one["file"] for one in labelled["predictions"]} == truth.keys()

    with Server(home, command=[command]) as server:
        assert asyncio.run(errors_on_pages(server.url)) == []
        assert str(site) in " ".join(psutil.Process(server.process.pid).cmdline()) or os.name == "nt"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_docs_list_every_augmentation_and_their_links_lead_somewhere():
    listed = re.findall(
        r"^\| `([\w-]+)` \|", (ROOT / "docs/augmentations.md").read_text(encoding="utf-8"), re.M
    )
    assert listed == list(CATALOGUE)
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors(target), (page, file, anchor)

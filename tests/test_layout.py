import re
import shutil
import subprocess
import sys

from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.paths import ROOT


def test_torch_is_not_loaded_before_it_is_needed():
    pages = ["start", "lessons", "select", "runs", "data", "graph"]
    modules = ", ".join(f"sda_lab.{one}" for one in ["app", "core.cli", *(f"pages.{page}" for page in pages)])
    check = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_built_wheel_holds_everything_and_runs_outside_the_checkout(tmp_path, monkeypatch):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__", "build")
    )
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    subprocess.run([*pip, "--target", site, source], check=True)

    for folder in ("core", "pages", "assets", ".streamlit"):
        for path in (source / folder).rglob("*.*"):
            assert (site / "sda_lab" / path.relative_to(source)).exists(), path

    monkeypatch.setenv("PYTHONPATH", str(site))
    job = (
        "import sda_lab; print(sda_lab.__file__, sda_lab.select('rotated-mnist', seeds=1, "
        "candidates='hue,rotation', rule='paper'))"
    )
    output = subprocess.check_output([sys.executable, "-c", job], cwd=tmp_path, text=True)
    assert output.startswith(str(site)) and "'selected': ['rotation']" in output


def test_the_docs_list_every_augmentation_and_their_links_lead_somewhere():
    listed = re.findall(
        r"^\| `([\w-]+)` \|", (ROOT / "docs/augmentations.md").read_text(encoding="utf-8"), re.M
    )
    assert listed == list(CATALOGUE)
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)

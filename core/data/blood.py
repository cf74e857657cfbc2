"""White blood cells from three laboratories, downloaded once from their makers' repositories."""

import csv
import hashlib
import io
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from PIL import Image

from .. import hosting
from ..errors import LabError
from ..paths import replacing
from .imports import library
from .imports.source import Progress
from .names import BLOOD

TITLE = "Blood cells"
CREDITS = (
    "The pictures of Jiangxi Tecom Science Corporation and of the CellaVision blog were published by Zheng, "
    "Wang, Wang and Liu (Micron, 2018), under GPL-3.0. BCCD is by Shenggan, cosmicad and akshaylamba, under "
    "the MIT licence. Its classes are from dhruvp/wbc-classification, which states no licence. Not every "
    "label was checked by an expert."
)
MEGABYTES = 32
GITHUB = "https://github.com"
SOURCES = (
    "zxaoyou/segmentation_WBC/archive/fa9c01622f52bccb9aeb8a6f2628f564e377767d.zip",
    "Shenggan/BCCD_Dataset/archive/d272fb14cdff6e473fafeeeba32aba5f560e9e43.zip",
    "dhruvp/wbc-classification/raw/0b22eb2084b1004d464fb5ab87adc85ab94b2079/labels.csv",
)
# GitHub may pack an archive anew, so this is the SHA-256 of the pictures, boxes and labels within.
CONTENT = "c9df48ebd94cca3434c973e3c8c0289a86510ccb9200fb03b75a65f198ce730c"
CLASSES = {"1": "neutrophil", "2": "lymphocyte", "3": "monocyte", "4": "eosinophil"}
SIDE = 96


def entry(progress: Progress) -> library.Entry:
    hosting.check_leads_class("download the blood cells")
    with hosting.for_host():
        return library.downloaded(BLOOD, TITLE, f"{library.OWN_FILES}/{BLOOD}.zip", partial(_write, progress))


def _write(progress: Progress, path: Path) -> None:
    files = _checked_files(progress)
    with replacing(path) as temporary, ZipFile(temporary, "w") as archive:
        for name, picture in _cells(files):
            with archive.open(f"{name}.png", "w") as file:
                picture.resize((SIDE, SIDE), Image.Resampling.LANCZOS).save(file, "png")


def _checked_files(progress: Progress) -> dict[str, bytes]:
    try:
        *archives, labels = _downloads(progress)
        files = {"labels.csv": labels}
        for archive in (ZipFile(io.BytesIO(one)) for one in archives):
            used = (name for name in archive.namelist() if name.endswith((".bmp", ".jpg", ".xml", ".csv")))
            files |= {name.partition("/")[2]: archive.read(name) for name in used}
        if digest(files) == CONTENT:
            return files
    except OSError as error:
        raise LabError(
            "The blood cells cannot be downloaded, because GitHub cannot be reached, refused or broke off. "
            "Check the connection, and try again. The digit collections need no download."
        ) from error
    except (BadZipFile, zlib.error):
        pass
    raise LabError(
        "What arrived is not the blood cells as they were published, so nothing was kept. If this network "
        "asks you to sign in, do that, and try again."
    )


def _downloads(progress: Progress) -> list[bytes]:
    import pooch

    files = [io.BytesIO() for _ in SOURCES]

    def update(_: int) -> None:
        progress("Downloading the blood cells", min(sum(one.tell() for one in files) / 1e6 / MEGABYTES, 1))

    bar = SimpleNamespace(update=update, reset=lambda: None, close=lambda: None)
    for source, file in zip(SOURCES, files, strict=True):
        pooch.HTTPDownloader(bar, chunk_size=2**18)(f"{GITHUB}/{source}", file, None)
    return [file.getvalue() for file in files]


def digest(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(name.encode() + files[name] for name in sorted(files))).hexdigest()


def _cells(files: Mapping[str, bytes]) -> Iterator[tuple[str, Image.Image]]:
    """Each cell's place as site/class/name, and its picture."""

    def rows(name: str) -> list[list[str]]:
        return list(csv.reader(files[name].decode().splitlines()))[1:]

    for folder, site, box in (("Dataset 1", "Tecom", None), ("Dataset 2", "CellaVision", (40, 40, 260, 260))):
        for number, label in rows(f"Class Labels of {folder}.csv"):
            if label in CLASSES:
                picture = Image.open(io.BytesIO(files[f"{folder}/{int(number):03}.bmp"]))
                yield f"{site}/{CLASSES[label]}/{number}", picture.convert("RGB").crop(box)
    for _, number, label in rows("labels.csv"):
        name = f"BloodImage_{int(number):05}"
        marked = ElementTree.fromstring(files.get(f"BCCD/Annotations/{name}.xml", b"<none/>"))
        boxes = marked.findall("object[name='WBC']/bndbox")
        if len(boxes) == 1 and label.lower() in CLASSES.values():
            picture = Image.open(io.BytesIO(files[f"BCCD/JPEGImages/{name}.jpg"]))
            ends = {end.tag: int(end.text or 0) for end in boxes[0]}
            left, top = (
                min(max((ends[f"{axis}min"] + ends[f"{axis}max"]) // 2 - 150, 0), length - 300)
                for axis, length in zip("xy", picture.size, strict=True)
            )
            yield f"BCCD/{label.lower()}/{number}", picture.crop((left, top, left + 300, top + 300))

"""A model as a zip that works without SDA Lab: weights, class names, the recipe, and code that loads it."""

import io
import zipfile
from itertools import chain
from string import Template

from safetensors.torch import save

from ..augment import preparation, viewing
from ..augment.export import torchvision_code
from ..augment.sources import import_block, source_of
from ..data.formats import dicom, opening, picture, tiff, view
from ..paths import ASSETS
from ..training import backbone, scratch
from . import ensemble
from .card import Card
from .downloaded import ABOUT, WEIGHTS
from .model import load

# Each of these needs only those before it.
SOURCES = (viewing, view, picture, tiff, dicom, opening, preparation, backbone, scratch, ensemble)
TEMPLATES_IMPORTS = (
    "import json",
    "import sys",
    "from contextlib import suppress",
    "from pathlib import Path",
    "from safetensors.torch import load_file",
)


def pack(key: str) -> bytes:
    model = load(key)
    members = [
        about.but(pretrained=None, blueprint=getattr(member.encoder[0], "blueprint", None))
        for member, about in zip(model.members, model.card.members, strict=True)
    ]
    card = model.card.but(members=members, mistakes=())
    files: dict[str, str | bytes] = {
        WEIGHTS: save(model.weights(card)),
        # Names that users chose go into this data, and never into the code.
        ABOUT: card.model_dump_json(indent=2),
        "predict.py": _code(card),
        "recipe.json": card.recipe.to_file(),
    }
    if not card.recipe.unknown_steps:
        files["recipe.py"] = torchvision_code(card.recipe, card.channels)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _code(card: Card) -> str:
    imports, definitions = zip(*map(source_of, SOURCES), strict=True)
    libraries = sorted({one.blueprint["library"] for one in card.members if one.blueprint})
    return Template((ASSETS / "templates" / "predict.py.txt").read_text(encoding="utf-8")).substitute(
        imports=import_block(chain(TEMPLATES_IMPORTS, *imports)),
        definitions="\n\n\n".join(definitions),
        packages=" ".join(["torch", "pillow", "numpy", "safetensors", *libraries]),
    )

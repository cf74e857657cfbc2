"""A model as a zip that works without SDA Lab: weights, class names, the recipe, and code that loads it."""

import io
import json
import zipfile
from dataclasses import asdict
from itertools import chain
from string import Template
from typing import Any

from safetensors.torch import save
from torch import nn

from ..augment import preparation, viewing
from ..augment.export import import_block, source_of, torchvision_code
from ..data.formats import dicom, opening, picture, tiff, view
from ..paths import ASSETS
from ..training import backbone as backbone_code
from ..training.backbone import Backbone, Experts
from .predictor import assemble, weights_of

# Each of these needs only those before it.
READERS = (viewing, view, picture, tiff, dicom, opening)
TEMPLATES_IMPORTS = (
    "import json",
    "import sys",
    "from contextlib import suppress",
    "from pathlib import Path",
    "from safetensors.torch import load_file",
    "from torch import nn",
)
ON_A_BACKBONE = """backbone = skeleton(ABOUT["backbone"], MODEL_SIDE)
model = nn.Sequential(backbone, head(backbone.width, len(ABOUT["classes"]), ABOUT["experts"]))
load_weights(model, WEIGHTS)"""
FROM_SCRATCH = "model = nn.Sequential(\n{})\nmodel.load_state_dict(WEIGHTS)"


def pack(key: str) -> bytes:
    card, network, partner = assemble(key)
    backbone = network[0] if isinstance(network[0], Backbone) else None
    # Names that users chose go into this data, and never into the code.
    about = {
        # An earlier reader would give a backbone other inputs, or not know the names of its weights.
        "version": 3 if backbone else 1,
        "classes": card.class_names,
        "channels": card.channels,
        "sides": [card.stored_side, card.plan.fed_side(card.stored_side), card.plan.side],
        "partner": card.plan.partner
        and {"side": card.plan.partner.side, "backbone": card.partners_blueprint},
        "experts": card.plan.experts,
        "in_use": card.in_use,
        "view": asdict(card.view),
        "views": card.plan.views_under(card.recipe),
        "backbone": backbone.blueprint if backbone else None,
    }
    files: dict[str, str | bytes] = {
        "model.safetensors": save(weights_of(network)),
        "model.json": json.dumps(about, indent=2),
        "predict.py": _code(network, backbone.blueprint if backbone else card.partners_blueprint),
        "recipe.json": card.recipe.to_file(),
    }
    if partner:
        files["partner.safetensors"] = save(weights_of(partner))
    if not card.recipe.unknown_steps:
        files["recipe.py"] = torchvision_code(card.recipe, card.channels)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _code(network: nn.Sequential, blueprint: dict[str, Any] | None) -> str:
    """`blueprint` is that of the network's backbone or of its partner's, if it has either."""
    package = f" {blueprint['library']}" if blueprint else ""
    modules = [backbone_code] if blueprint or isinstance(network[-1], Experts) else []
    layers = "".join(f"    {'' if isinstance(layer, Experts) else 'nn.'}{layer},\n" for layer in network)
    model = ON_A_BACKBONE if isinstance(network[0], Backbone) else FROM_SCRATCH.format(layers)
    imports, definitions = zip(*map(source_of, [*READERS, preparation, *modules]), strict=True)
    template = Template((ASSETS / "templates" / "predict.py.txt").read_text(encoding="utf-8"))
    return template.substitute(
        imports=import_block(chain(TEMPLATES_IMPORTS, *imports)),
        definitions="\n\n\n".join(definitions),
        package=package,
        model=model,
    )

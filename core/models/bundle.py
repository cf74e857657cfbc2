"""A model as a zip that works without SDA Lab: weights, class names, the recipe, and code that loads it."""

import io
import json
import zipfile
from string import Template

from safetensors.torch import save
from torch import nn

from ..augment.export import torchvision_code
from ..paths import ASSETS
from ..training.backbones import Backbone
from .predictor import assemble, weights_of

# For each library: what to import, how to build the body, and how to get features from it.
BODIES = {
    "timm": (
        "import timm\n",
        'timm.create_model(BACKBONE["architecture"], **BACKBONE["arguments"])',
        "return self.body(images)",
    ),
    "transformers": (
        "from transformers import AutoConfig, AutoModel\n",
        'AutoModel.from_config(AutoConfig.for_model(**BACKBONE["config"]))',
        'states = self.body(pixel_values=images, **BACKBONE["call"])[0]\n'
        "        return states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]",
    ),
    "torchvision": (
        "from torchvision.models import alexnet\n",
        "alexnet()\n        self.body.classifier[-1] = nn.Identity()",
        "return self.body(images)",
    ),
}


def pack(key: str) -> bytes:
    card, network = assemble(key)
    backbone = network[0] if isinstance(network[0], Backbone) else None
    # Names that users chose go into this data, and never into the code.
    about = {
        "version": 1,
        "classes": card.class_names,
        "channels": card.channels,
        "sides": [card.stored_side, card.plan.fed_side(card.stored_side), card.plan.side],
        "backbone": backbone.blueprint if backbone else None,
    }
    files: dict[str, str | bytes] = {
        "model.safetensors": save(weights_of(network)),
        "model.json": json.dumps(about, indent=2),
        "predict.py": _code(network, backbone),
        "recipe.json": card.recipe.to_file(),
        "recipe.py": torchvision_code(card.recipe),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _template(name: str) -> Template:
    return Template((ASSETS / "templates" / f"{name}.py.txt").read_text(encoding="utf-8"))


def _code(network: nn.Sequential, backbone: Backbone | None) -> str:
    if backbone is None:
        layers = "".join(f"    nn.{layer},\n" for layer in network)
        return _template("predict").substitute(
            imports="", package="", model=f"model = nn.Sequential(\n{layers})"
        )
    library = backbone.blueprint["library"]
    imports, body, features = BODIES[library]
    model = _template("backbone").substitute(body=body, features=features, width=backbone.width).strip()
    return _template("predict").substitute(imports=imports, package=f" {library}", model=model)

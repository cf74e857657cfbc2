"""A model as a zip that works without SDA Lab: weights, class names, the recipe, and code that loads it."""

import ast
import inspect
import io
import json
import zipfile
from string import Template
from types import ModuleType
from typing import Any

from safetensors.torch import save
from torch import nn

from ..augment import preparation
from ..augment.export import torchvision_code
from ..data import rgb
from ..paths import ASSETS
from ..training import backbone as backbone_code
from ..training.backbone import Backbone
from .predictor import assemble, weights_of

ON_A_BACKBONE = """backbone = skeleton(ABOUT["backbone"], MODEL_SIDE)
model = nn.Sequential(backbone, head(backbone.width, len(ABOUT["classes"])))"""


def pack(key: str) -> bytes:
    card, network, partner = assemble(key)
    backbone = network[0] if isinstance(network[0], Backbone) else None
    # Names that users chose go into this data, and never into the code.
    about = {
        "version": 1,
        "classes": card.class_names,
        "channels": card.channels,
        "sides": [card.stored_side, card.plan.fed_side(card.stored_side), card.plan.side],
        "partner": card.plan.partner
        and {"side": card.plan.partner.side, "backbone": card.partners_blueprint},
        "in_use": card.in_use,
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
        files["recipe.py"] = torchvision_code(card.recipe)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _code(network: nn.Sequential, blueprint: dict[str, Any] | None) -> str:
    """`blueprint` is that of the network's backbone or of its partner's, if it has either."""
    modules, package = ([backbone_code], f" {blueprint['library']}") if blueprint else ([], "")
    layers = "".join(f"    nn.{layer},\n" for layer in network)
    model = ON_A_BACKBONE if isinstance(network[0], Backbone) else f"model = nn.Sequential(\n{layers})"
    imports, definitions = zip(*map(_source, [rgb, preparation, *modules]), strict=True)
    lines = {"from safetensors.torch import load_file", "from torch import nn"}.union(*imports)
    template = Template((ASSETS / "templates" / "predict.py.txt").read_text(encoding="utf-8"))
    return template.substitute(
        imports="\n".join(sorted(lines, key=lambda line: (line.startswith("from"), line))),
        definitions="\n\n\n".join(definitions),
        package=package,
        model=model,
    )


def _source(module: ModuleType) -> tuple[list[str], str]:
    """A module's import statements, and all of its text that follows them."""
    text = inspect.getsource(module)
    imports = [node for node in ast.parse(text).body if isinstance(node, ast.Import | ast.ImportFrom)]
    return [*map(ast.unparse, imports)], "\n".join(text.splitlines()[imports[-1].end_lineno :]).strip()

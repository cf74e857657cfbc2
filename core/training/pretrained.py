"""Names of pretrained backbones, and where their files are. Nothing here imports torch."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .. import hosting
from ..errors import LabError
from ..hub import is_cached, model_file
from ..value import Value
from ..words import listing

CONFIG, WEIGHTS, PREPROCESSOR = "config.json", "model.safetensors", "preprocessor_config.json"
# A model for images and text may keep its preprocessor's settings in this file instead.
PROCESSOR = "processor_config.json"
ALEXNET = "torchvision:alexnet"


class Unavailable(LabError):
    """A model's files cannot be downloaded just now."""


@dataclass(frozen=True)
class Known:
    source: str
    title: str
    megabytes: int


KNOWN = {
    "dinov2-small": Known("facebook/dinov2-small", "DINOv2-small", 88),
    "resnet18": Known("timm/resnet18.a1_in1k", "ResNet-18", 47),
    "alexnet": Known(ALEXNET, "AlexNet", 244),
}


class Pretrained(Value):
    # The source is a name on the hub, an absolute path, or ALEXNET.
    source: str
    # A folder's weights are stamped with their size and time, so that new weights make new trials.
    stamp: str = ""
    # A convolutional timm model can be cut short after this many of its stages, which are all read.
    stages: int | None = None
    # A transformer's patches can be read beside its class token.
    with_patches: bool = False
    # The first reading of a model's files takes any transformer's first token, and ignores timm's
    # `model_args`. The first two know only some of a processor's settings, and leave out a part of a patch.
    # Stored models were trained on them. As part of every key, this keeps the features and trials of two
    # readings apart.
    reading: Literal[1, 2, 3] = 1

    @property
    def known(self) -> Known | None:
        return next((one for one in KNOWN.values() if one.source == self.source), None)

    @property
    def is_folder(self) -> bool:
        return bool(self.stamp)

    @property
    def title(self) -> str:
        name = self.known.title if self.known else Path(self.source).name
        return f"shortened {name}" if self.stages else name

    @property
    def is_here(self) -> bool:
        return self.is_folder or (self.source != ALEXNET and is_cached(self.source, WEIGHTS))

    @property
    def download_note(self) -> str:
        what = f"{self.known.title} ({self.known.megabytes} MB)" if self.known else self.title
        return f"The first run downloads {what}."

    def file(self, name: str) -> Path:
        """Downloads it if need be. Raises FileNotFoundError if the model has no such file."""
        if copy := COPIES.get(self):
            return (copy / name).resolve(strict=True)
        if self.is_folder:
            if name == WEIGHTS and _stamp(Path(self.source)) != self.stamp:
                raise LabError(f"The weights in {self.source} have changed since this run was started.")
            return (Path(self.source) / name).resolve(strict=True)
        try:
            return model_file(self.source, name)
        except LabError as error:
            raise Unavailable(
                f"{error} Without it, choose the model “scratch”, or a folder that holds a model’s "
                f"{CONFIG} and {WEIGHTS}."
            ) from error


# A cluster's worker keeps the models that it has been sent in these folders.
COPIES: dict[Pretrained, Path] = {}


def lasting_name(model: str) -> str:
    """Names a folder by its absolute path, so that another process finds it."""
    is_folder = model not in (*KNOWN, "auto", "scratch") and _is_folder(model)
    return str(Path(model).expanduser().resolve()) if is_folder else model


def find(model: str) -> Pretrained:
    if known := KNOWN.get(model.lower().replace("resnet-", "resnet")):
        return Pretrained(source=known.source, reading=3)
    if _is_folder(model):
        folder = Path(model).expanduser().resolve()
        if not all((folder / name).is_file() for name in (CONFIG, WEIGHTS)):
            raise missing_files(str(folder))
        return Pretrained(source=str(folder), stamp=_stamp(folder), reading=3)
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model, re.ASCII):
        return Pretrained(source=model, reading=3)
    raise LabError(
        f"There is no model called “{model}”. Choose {listing(['auto', 'scratch', *KNOWN], 'or')}, "
        "or give a name on the Hugging Face hub (owner/model) or a folder."
    )


def missing_files(source: str) -> LabError:
    return LabError(
        f"{source} needs a {CONFIG} and a {WEIGHTS}. Weights in .bin, .pt or .pth files are never opened, "
        "because such files can run code."
    )


def _stamp(folder: Path) -> str:
    status = (folder / WEIGHTS).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _is_folder(text: str) -> bool:
    hosting.refuse_visitors("name a model that is not on the list")
    try:
        return bool(text.strip()) and Path(text).expanduser().is_dir()
    except (OSError, RuntimeError):
        return False

"""A trained model on the CPU: how it is asked, written and read."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load as load_bytes
from safetensors.torch import load_file, save
from torch import Tensor, nn

from ..augment.preparation import with_channels
from ..data.decode import decode
from ..data.images import Pixels
from ..training import backbones
from ..training.backbone import BODY, Backbone
from ..training.pretrained import WEIGHTS, Pretrained
from . import earlier_weights, stored
from .card import VERSION, Card
from .ensemble import About, Ensemble, Member, parts_of

# A batch holds about this many pixels at the side that the network works on.
BATCH_PIXELS = 2**18
FAMILIAR = "familiar"

# A heartbeat is told the share of the work that is done, and may raise to stop it.
Heartbeat = Callable[[float], None]


class Model(Ensemble):
    """`familiar` describes some of the training images. A model of an earlier release has no such record."""

    def __init__(
        self, card: Card, encoders: Sequence[nn.Sequential], head: nn.Linear, familiar: Tensor | None
    ):
        super().__init__(card.model_dump(), encoders, head)
        self.card, self.familiar = card.but(version=VERSION), familiar

    @classmethod
    def of(cls, card: Card, weights: dict[str, Tensor]) -> "Model":
        if card.version < VERSION:
            weights = earlier_weights.migrated(card, weights)
        return cls(card, *parts_of(card.model_dump(), weights, _frozen_backbone), weights.get(FAMILIAR))

    def but(self, head: nn.Linear) -> "Model":
        """A model with members of its own, which share these members' encoders."""
        return Model(self.card, [one.encoder for one in self.members], head, self.familiar)

    def features_by(self, member: Member, pixels: Pixels, heartbeat: Heartbeat = lambda _: None) -> Tensor:
        size, parts = max(BATCH_PIXELS // member.working_side**2, 1), []
        for start in range(0, len(pixels), size):
            heartbeat(start / len(pixels))
            parts.append(member(self.inputs(member, pixels[start : start + size])))
        return torch.cat(parts)

    def logits(self, pixels: Pixels) -> Tensor:
        return self.head(torch.cat([self.features_by(member, pixels) for member in self.members], dim=1))

    def weights(self, card: Card) -> dict[str, Tensor]:
        """The backbones that `card` only names are left out."""
        found = {f"head.{name}": tensor for name, tensor in self.head.state_dict().items()}
        for place, (member, about) in enumerate(zip(self.members, card.members, strict=True)):
            own = weights_of(
                nn.Sequential(nn.Identity(), *member.encoder[1:]) if about.pretrained else member.encoder
            )
            found |= {f"members.{place}.{name}": tensor for name, tensor in own.items()}
        return found | ({} if self.familiar is None else {FAMILIAR: self.familiar})

    def as_file(self, card: Card, pictures: dict[str, Tensor]) -> bytes:
        tensors = {name: one.cpu().contiguous() for name, one in (self.weights(card) | pictures).items()}
        return save(tensors, {"card": card.model_dump_json()})


def _frozen_backbone(member: About) -> Backbone | None:
    named = member["pretrained"]
    return named and backbones.shared(Pretrained(**named), member["side"], torch.device("cpu"))


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """A transformers model's weights get the names of its checkpoints, which every later version reads."""
    weights = network.state_dict()
    body = dict(network.named_modules()).get(BODY.rstrip("."))
    if save_checkpoint := getattr(body, "save_pretrained", None):
        weights = {name: tensor for name, tensor in weights.items() if not name.startswith(BODY)}
        with TemporaryDirectory() as folder:
            save_checkpoint(folder)
            checkpoint = load_bytes(Path(folder, WEIGHTS).read_bytes())
        weights |= {BODY + name: tensor for name, tensor in checkpoint.items()}
    return {name: tensor.cpu().contiguous().clone() for name, tensor in weights.items()}


@lru_cache(maxsize=2)
def load(key: str) -> Model:
    file = stored.read(key)
    return Model.of(file.card, load_file(file.path))


def predict(key: str, content: bytes) -> tuple[Pixels, dict[str, float]]:
    """The image as the model is given it, and each class's probability, the likeliest first."""
    card = (model := load(key)).card
    pixels = decode(content, card.stored_side, view=card.view)
    chances = dict(zip(card.classes, model.logits(pixels[None]).softmax(1)[0].tolist(), strict=True))
    return with_channels(pixels, card.channels), dict(sorted(chances.items(), key=lambda item: -item[1]))

"""A frozen backbone's features, computed once for each recipe and shared by seeds, folds and runs."""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from ..augment.recipe import Recipe
from ..data.images import ImageSet
from ..errors import LabError
from ..paths import replacing
from . import backbones
from .devices import reduced_precision
from .feed import ImageFeed
from .plan import ENGINE, Plan

# The unit that is cached. A stopped run loses at most this many images' work.
BLOCK_IMAGES = 128
WAIT_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class _Block:
    images: ImageSet
    recipe: Recipe
    seed: int
    key: str


@dataclass(frozen=True)
class Extractor:
    """`heartbeat` is told the share done and may raise to stop; `timed` is told images and seconds."""

    plan: Plan
    seed: int
    device: torch.device
    folder: Path
    heartbeat: Callable[[float], None]
    timed: Callable[[int, float], None]

    def extract(self, wanted: Sequence[tuple[ImageSet, Recipe]]) -> list[Tensor]:
        """(views, N, F) for each. One domain's features never depend on which other domains are there."""
        layouts = [self._layout(images, recipe) for images, recipe in wanted]
        blocks = {block.key: block for views in layouts for view in views for block in view}
        found = self._gather(list(blocks.values()))
        results = []
        for (images, _), views in zip(wanted, layouts, strict=True):
            in_given_order = np.argsort(np.argsort(images.domains, kind="stable"))
            stacked = np.stack([np.concatenate([found[block.key] for block in view]) for view in views])
            results.append(torch.from_numpy(stacked[:, in_given_order]).to(self.device))
        return results

    def _layout(self, images: ImageSet, recipe: Recipe) -> list[list[_Block]]:
        by_domain = [images[images.domains == domain] for domain in np.unique(images.domains)]
        parts = [
            one[start : start + BLOCK_IMAGES]
            for one in by_domain
            for start in range(0, len(one), BLOCK_IMAGES)
        ]
        draws = [(self.seed, view) for view in range(self.plan.views)] if recipe.steps else [None]
        return [[self._block(part, recipe, draw) for part in parts] for draw in draws]

    def _block(self, images: ImageSet, recipe: Recipe, draw: tuple[int, int] | None) -> _Block:
        # The draws must not depend on where a model's folder lies.
        drawn = hashlib.sha256(ascii((recipe.text, draw)).encode() + images.rows.tobytes()).digest()
        looker = ascii((ENGINE, self.plan.backbone, self.plan.side, self.device.type)).encode()
        return _Block(
            images, recipe, int.from_bytes(drawn[:7]), hashlib.sha256(looker + drawn).hexdigest()[:32]
        )

    def _gather(self, blocks: list[_Block]) -> dict[str, np.ndarray]:
        """A block that another thread is working on is left for later, so that they share the work."""
        found: dict[str, np.ndarray] = {}
        while len(found) < len(blocks):
            for block in blocks:
                self.heartbeat(len(found) / len(blocks))
                if block.key in found:
                    continue
                path = self.folder / f"{block.key}.npz"
                with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
                    try:
                        with np.load(path, allow_pickle=False) as archive:
                            found[block.key] = archive["features"]
                    except Exception:  # it is missing or damaged, and a zip can be that in many ways
                        found[block.key] = self._compute(block, path, len(found) / len(blocks))
            if len(found) < len(blocks):
                time.sleep(WAIT_SECONDS)
        return found

    @torch.no_grad()
    def _compute(self, block: _Block, path: Path, share_done: float) -> np.ndarray:
        assert self.plan.backbone
        backbone = backbones.shared(self.plan.backbone, self.plan.side, self.device)
        began, images = time.monotonic(), block.images
        feed = ImageFeed(
            images, images.labels, [block.recipe], self.plan.fed_side(images.store.shape[2]), self.device
        )
        generator, parts = torch.Generator().manual_seed(block.seed), []
        for rows in torch.arange(len(images), device=self.device).split(feed.chunk_size):
            inputs = feed.inputs(rows, [generator])
            with reduced_precision(self.device):
                parts.append(backbone(inputs).half())
            self.heartbeat(share_done)
        features = torch.cat(parts).cpu().numpy()
        if not np.isfinite(features).all():
            raise LabError(
                f"{self.plan.backbone.title} gives features that are not numbers. Choose another model."
            )
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, features=features)  # a zip, for its checksum
        path.with_suffix(".npy").unlink(missing_ok=True)  # an earlier release's, which has no checksum
        self.timed(len(images), time.monotonic() - began)
        return features

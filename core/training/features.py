"""A frozen backbone's features, computed once and shared by folds, seeds, methods and runs."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor

from ..augment.apply import Fitted
from ..augment.recipe import Recipe
from ..data.images import ImageSet
from ..errors import LabError
from ..paths import replacing
from . import backbones
from .feed import ImageFeed, fitted_to
from .plan import ENGINE, Plan
from .streamlined import features_of

# Features are cached in blocks of at most this many images, which is the most work that a stopped run loses.
BLOCK_IMAGES = 128
WAIT_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class _Block:
    """The wanted images of one file of the cache, which may hold others too."""

    images: ImageSet
    recipe: Recipe
    fitted: Fitted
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
        """Gives (views, N, F) features for each pair. A fitted recipe is fitted to the images beside it."""
        layouts = [[*self._views(images, recipe)] for images, recipe in wanted]
        found = self._gather([block for views in layouts for view in views for block in view])
        results = []
        for (images, _), views in zip(wanted, layouts, strict=True):
            rows = np.concatenate([block.images.rows for block in views[0]])
            in_given_order = rows.argsort()[images.rows.argsort().argsort()]
            stacked = np.stack([np.concatenate([found[block] for block in view]) for view in views])
            results.append(torch.from_numpy(stacked[:, in_given_order]).to(self.device))
        return results

    def _views(self, images: ImageSet, recipe: Recipe) -> Iterator[list[_Block]]:
        if recipe == recipe.in_use:
            # An image that nothing is drawn for has one place in the cache, whichever sample it is in.
            places = images.rows // BLOCK_IMAGES
            yield [self._block(images[places == one], recipe, {}, b"%d" % one) for one in np.unique(places)]
            return
        by_domain = [images[images.domains == domain] for domain in np.unique(images.domains)]
        parts = [one[at : at + BLOCK_IMAGES] for one in by_domain for at in range(0, len(one), BLOCK_IMAGES)]
        fitted = fitted_to(images, recipe, self.plan.fed_side(images.store.shape[2]))
        for view in range(self.plan.views):
            yield [self._block(one, recipe, fitted, one.rows.tobytes(), (self.seed, view)) for one in parts]

    def _block(
        self,
        images: ImageSet,
        recipe: Recipe,
        fitted: Fitted,
        place: bytes,
        draw: tuple[int, int] | None = None,
    ) -> _Block:
        # The draws must not depend on where a model's folder lies.
        drawn = hashlib.sha256(ascii((recipe.text, draw)).encode() + place).digest()
        # What was fitted is part of every key. Otherwise features that were made while another domain was a
        # training domain would be reused while it is held out.
        learnt = b"".join(hashlib.sha256(table.numpy().tobytes()).digest() for table in fitted.values())
        looker = ascii((ENGINE, self.plan.backbone, self.plan.side, self.device.type)).encode()
        key = hashlib.sha256(looker + drawn + learnt).hexdigest()[:32]
        return _Block(images, recipe, fitted, int.from_bytes(drawn[:7]), key)

    def _gather(self, blocks: list[_Block]) -> dict[_Block, np.ndarray]:
        """A block that another thread is working on is left for later, so that they share the work."""
        found: dict[_Block, np.ndarray] = {}
        while waiting := [block for block in blocks if block not in found]:
            for block in waiting:
                self.heartbeat(share_done := len(found) / len(blocks))
                with suppress(Timeout), FileLock(self.folder / f"{block.key}.lock", timeout=0):
                    found[block] = self._filled(block, share_done)
            if len(found) < len(blocks):
                time.sleep(WAIT_SECONDS)
        return found

    def _filled(self, block: _Block, share_done: float) -> np.ndarray:
        path, by_row = self.folder / f"{block.key}.npz", {}
        # A missing or damaged zip fails in many different ways, and its checksum notices any damage.
        with suppress(Exception), np.load(path, allow_pickle=False) as archive:
            by_row = dict(zip(archive["rows"].tolist(), archive["features"], strict=True))
        if missing := block.images.without([*by_row]):
            features = self._compute(replace(block, images=missing), share_done)
            by_row |= zip(missing.rows.tolist(), features, strict=True)
            with replacing(path) as temporary, temporary.open("wb") as file:
                np.savez(file, rows=[*by_row], features=[*by_row.values()])
        return np.stack([by_row[row] for row in block.images.rows.tolist()])

    def _compute(self, block: _Block, share_done: float) -> np.ndarray:
        assert self.plan.backbone
        backbone = backbones.shared(self.plan.backbone, self.plan.side, self.device)
        began, images = time.monotonic(), block.images
        side = self.plan.fed_side(images.store.shape[2])
        feed = ImageFeed(images, images.labels, [block.recipe], side, self.device, block.fitted)
        generator, parts = torch.Generator().manual_seed(block.seed), []
        for rows in torch.arange(len(images), device=self.device).split(feed.chunk_size):
            parts.append(features_of(feed.inputs(rows, [generator]), backbone).half())
            self.heartbeat(share_done)
        features = torch.cat(parts).cpu().numpy()
        if not np.isfinite(features).all():
            raise LabError(
                f"{self.plan.backbone.title} gives features that are not numbers. Choose another model."
            )
        self.timed(len(images), time.monotonic() - began)
        return features

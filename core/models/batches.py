"""Uses a model on any number of pictures, a batch at a time."""

from functools import partial
from hashlib import sha256

import numpy as np
import torch

from ..data.imports.decoding import Pictures, none_readable
from ..data.imports.source import Progress
from . import adapter, familiarity
from .model import Model
from .predictions import MOST_ADAPTED_TO, UNUSUAL, Predicted, Prediction, how_it_adapted


def predict_all(model: Model, pictures: Pictures, progress: Progress, *, adapt: bool) -> Predicted:
    found, card = Predicted([], list(pictures.skipped), []), model.card
    model, known = _adapted(model, pictures, progress, found.notes) if adapt else (model, {})
    done, described = 0, []
    for batch in pictures.batches(card.stored_side, card.view):
        progress(f"Labelling {len(pictures):,} pictures", done / len(pictures))
        done += len(batch.files) + len(batch.skipped)
        found.skipped.extend(batch.skipped)
        if not batch.files:
            continue
        described.append(familiarity.described(batch.pixels, card.channels))
        keys = _keys(batch.pixels)
        if new := [place for place, key in enumerate(keys) if key not in known]:
            known.update(zip([keys[one] for one in new], model.logits(batch.pixels[new]), strict=True))
        confidences, labels = torch.stack([known[key] for key in keys]).softmax(dim=1).max(dim=1)
        for file, label, confidence in zip(batch.files, labels.tolist(), confidences.tolist(), strict=True):
            found.predictions.append(Prediction.of(file, card.classes[label], round(confidence, 4)))
    if not found.predictions:
        raise none_readable(found.skipped)
    if model.familiar is not None:
        for place in familiarity.strangers(model.familiar, torch.cat(described)):
            found.predictions[place] = found.predictions[place]._replace(remark=UNUSUAL)
    found.notes.extend([*familiarity.warnings(model.familiar, torch.cat(described)), *pictures.notes])
    return found


def _adapted(
    model: Model, pictures: Pictures, progress: Progress, notes: list[str]
) -> tuple[Model, dict[bytes, torch.Tensor]]:
    """Also gives the logits of the pictures that it adapted to, so that no member looks at them twice."""
    places = sorted(np.random.default_rng(0).permutation(len(pictures))[:MOST_ADAPTED_TO].tolist())
    batches = pictures.batches(model.card.stored_side, model.card.view, places)
    if not len(pixels := np.concatenate([batch.pixels for batch in batches])):
        return model, {}
    heartbeat = partial(progress, "Adapting to the pictures")
    features = [model.features_by(member, pixels, heartbeat) for member in model.members]
    model, features, adaptation, held_back = adapter.adapted(model, pixels, features)
    notes.append(how_it_adapted(adaptation, held_back))
    return model, dict(zip(_keys(pixels), model.head(torch.cat(features, dim=1)), strict=True))


def _keys(pixels: np.ndarray) -> list[bytes]:
    """Pictures are known by their pixels, because two files can be shown under one name."""
    return [sha256(one.tobytes()).digest() for one in pixels]

"""Fails if results change while ENGINE stays, which would let old trials be reused as if they were new ones.

After raising ENGINE, or adding an augmentation or an algorithm, run `python -m tests.golden.test_engine`.
"""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
import torch

from sda_lab.core.augment.apply import augment
from sda_lab.core.augment.catalogue import CATALOGUE
from sda_lab.core.augment.recipe import Recipe, parse_candidates
from sda_lab.core.experiments.method import WithExperts
from sda_lab.core.experiments.methods import METHODS
from sda_lab.core.models import self_training
from sda_lab.core.selection.guarded.constants import Look
from sda_lab.core.selection.guarded.search import search
from sda_lab.core.training import devices, pretrained
from sda_lab.core.training.plan import ENGINE, Member, Objective, Plan
from sda_lab.core.trials.final import Final
from sda_lab.core.trials.trial import Hooks
from sda_lab.core.trials.voters import Voters
from tests.planted import tinted_digits

RECORD = Path(__file__).with_name("figures.json")
# Few steps of plain momentum keep the rounding of another processor from growing.
PLAN = Plan(
    network="cnn",
    side=16,
    epochs=2,
    batch_size=16,
    learning_rate=0.002,
    validation_share=0.2,
    optimiser="nesterov",
)
PLANS = {
    **{
        name: PLAN.but(network=name) for name in ("mlp", "cnn", "wide-cnn", "pooled-cnn", "lenet", "wide-mlp")
    },
    "balanced": PLAN.but(network="mlp", is_balanced=True),
    "adamw": PLAN.but(network="mlp", optimiser="adamw", weight_decay=0.5, label_smoothing=0.1),
    **{
        method.algorithm: PLAN.but(
            network="cnn" if method.needs_pixels else "mlp",
            objective=Objective(name=method.algorithm, weight=0.5),
            experts=3 if isinstance(method, WithExperts) else 0,
        )
        for method in METHODS.values()
        if method.algorithm
    },
}


def of_an_ensemble(dataset, common):
    """A backbone with seeded weights votes with a network, and the two adapt."""
    import timm

    with TemporaryDirectory() as folder, patch.object(devices, "has_fast_bfloat16", return_value=False):
        torch.manual_seed(0)
        timm.models._hub.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
        frozen = Plan(network="discriminant", backbone=pretrained.find(folder).but(stages=3), side=32)
        trial = Final(
            recipe=Recipe(), plan=PLAN, others=[Member(plan=frozen, weight=2)], expected=0.8, **common
        )
        voters = Voters(trial, replace(dataset, fingerprint=Path(folder).name), Hooks())
        voters.fit()
        model, pixels = voters.model(), dataset.pool.pixels()
    features = [model.features_by(member, pixels) for member in model.members]
    head = self_training.head_for(model.head, features, voters.first.is_known)
    return {
        "backbone": float(features[1].std()),
        "ensemble": float(model.logits(pixels).abs().mean()),
        "adaptation": float(head(torch.cat(features, dim=1)).abs().mean()),
    }


def figures():
    dataset, found = tinted_digits(20), {}
    images = torch.from_numpy(dataset.pool.pixels()) / 255
    weights = torch.rand(images.shape, generator=torch.Generator().manual_seed(0))
    for name in CATALOGUE:
        augmented = augment(images, Recipe.parse(name), torch.Generator().manual_seed(1))
        found[f"augmentation {name}"] = float(((augmented - images).abs() * weights).mean())
    common = {"fingerprint": "", "domains": dataset.domain_names, "seed": 0, "repeat": 1, "device": "cpu"}
    with patch.object(devices, "has_fast_bfloat16", return_value=False):
        for name, plan in PLANS.items():
            result = Final(recipe=Recipe.parse("hue"), plan=plan, **common).perform(dataset, Hooks())
            found[f"training {name}"] = result.curve[-1].loss
    found |= of_an_ensemble(dataset, common)
    findings = search(tinted_digits(60).pool, parse_candidates("hue"), Look(16, 180, 1, 160), [0])
    return found | {f"signal {name}": findings.signal[name] for name in ("colour", "light")}


def test_results_change_only_with_the_engine():
    recorded = json.loads(RECORD.read_text(encoding="utf-8"))
    assert recorded.pop("engine") == ENGINE, "Record the new engine's figures, as this file's docstring says."
    assert figures() == pytest.approx(recorded, rel=1e-3, abs=1e-5), "Results have changed: raise ENGINE."


if __name__ == "__main__":
    recorded, new = json.loads(RECORD.read_text(encoding="utf-8")), figures()
    # Under an unchanged engine, only figures that are not yet on record are added.
    kept = {name: recorded[name] for name in new if name in recorded and recorded["engine"] == ENGINE}
    RECORD.write_text(json.dumps({"engine": ENGINE} | new | kept, indent=2) + "\n", encoding="utf-8")

"""Uses a trained model on a site, and keeps the labels as a run that can be reviewed."""

import time
from datetime import UTC, datetime

import torch
from safetensors.torch import save

from ..data.imports.source import Progress
from ..data.sites import Site
from ..experiments.spec import NewSite, RunSpec
from ..labelling.final import labelled_by
from ..models import familiarity, stored
from ..models.model import Model
from ..models.predictions import MOST_ADAPTED_TO, how_it_adapted
from ..results import report
from ..results.labelled import LabelledSite
from ..results.site_reporter import predictions_of
from . import store


def as_run(model: Model, source: store.Run | None, site: Site, progress: Progress, *, adapt: bool) -> str:
    """Gives the run's id. `source` is the run that trained the model, unless the model was downloaded."""
    began, card, count = time.monotonic(), model.card, len(site.files)

    def features_of(model: Model, start: int) -> list[torch.Tensor]:
        pixels, doing = site.pixels[start : start + MOST_ADAPTED_TO], f"Labelling {count:,} pictures"
        return [
            model.features_by(
                member, pixels, lambda share: progress(doing, (start + share * len(pixels)) / count)
            )
            for member in model.members
        ]

    labelled, _, tensors = labelled_by(model, site.pixels, features_of, adapts=adapt)
    origin = f"the model of “{source.title}”" if source else "a downloaded model"
    found = LabelledSite(
        title=site.title,
        pictures=count,
        skipped=site.skipped,
        predictions=predictions_of(labelled, site.files, card.classes),
        adaptation=labelled.adaptation,
        method=f"The labels are from {origin}. {how_it_adapted(labelled.adaptation, labelled.held_back)}",
    )
    warnings = familiarity.warnings(
        model.familiar, familiarity.described(site.pixels[:MOST_ADAPTED_TO], card.channels)
    )
    whole = report.Report(
        device="CPU",
        notes=(*warnings, *site.notes),
        warnings=warnings,
        class_names=card.classes,
        folds=(report.Fold(held_out=None),),
        new_site=found,
        progress=report.Progress(activity="", share_done=1, seconds_left=0),
    )
    spec = RunSpec(
        data=source.spec.data if source else "",
        seed=source.spec.seed if source else 0,
        new_site=NewSite(id=site.id, adapts=adapt, is_predicted=True),
    )
    run_id, title, seconds = store.new_id(), f"{site.title}, labelled by {origin}", time.monotonic() - began
    run = store.Run(run_id, title, spec, "finished", datetime.now(UTC), seconds, "", whole.model_dump_json())
    store.add_finished(run, {run_id: labelled})
    stored.write(run_id, save(tensors, {"card": card.but(mistakes=()).model_dump_json()}))
    return run_id

"""Puts together the part of a report that is about a new site."""

from collections.abc import Sequence

from ..experiments.site_schedule import SiteSchedule
from ..labelling.final import Labelled
from ..models.predictions import Prediction, how_it_adapted
from ..selection.tested.wording import named
from ..trials.trial import Results
from .labelled import LabelledSite


def report(schedule: SiteSchedule, results: Results) -> LabelledSite:
    site, surveyed, trial = schedule.site, results.get(schedule.survey), schedule.labelling(results)
    classes = schedule.context.dataset.class_names
    found = LabelledSite(
        title=site.title,
        pictures=len(site.files),
        skipped=site.skipped,
        differences=surveyed and surveyed.differences,
    )
    if not (labelled := results.get(trial)):
        drafts = [one for one in schedule.drafts if one in results and results[one].labels]
        # A slower member's labels replace a quicker one's only if it did better at left-out sites.
        weights = {one.plan: one.weight for one in trial.members}
        if not (best := max(drafts, key=lambda one: weights.get(one.plan, 0), default=None)):
            return found
        return found.but(draft=predictions_of(results[best], site.files, classes), drafted_by=best.plan.title)
    model = schedule.model(results)
    augmented = [one for one in model.members if one.recipe.steps]
    sentences = [f"The model is the {model.title}.", model.reason]
    sentences += [f"The {one.plan.title} was trained with {named(one.recipe)}." for one in augmented]
    sentences.append(how_it_adapted(labelled.adaptation, labelled.held_back))
    return found.but(
        predictions=predictions_of(labelled, site.files, classes),
        recipe=trial.recipe,
        adaptation=labelled.adaptation,
        method=" ".join(filter(None, sentences)),
        model=trial.digest(),
    )


def predictions_of(
    labelled: Labelled, files: Sequence[str], classes: Sequence[str]
) -> tuple[Prediction, ...]:
    strangers = set(labelled.strangers)
    return tuple(
        Prediction.of(files[row], classes[label], labelled.confidences[row], is_unusual=row in strangers)
        for row, label in enumerate(labelled.labels)
    )

"""Puts together the part of a report that is about a new site."""

from ..experiments.site_schedule import SiteSchedule
from ..labelling.final import Labelled
from ..models.predictions import Prediction, how_it_adapted
from ..selection.tested.wording import named
from ..trials.trial import Results
from ..words import counted
from .labelled import LabelledSite


def report(schedule: SiteSchedule, results: Results) -> LabelledSite:
    site, surveyed, trial = schedule.site, results.get(schedule.survey), schedule.labelling(results)
    found = LabelledSite(
        title=site.title,
        pictures=len(site.files),
        skipped=site.skipped,
        differences=surveyed and surveyed.differences,
    )
    if not (labelled := results.get(trial)):
        drafts = [one for one in schedule.drafts if one in results and results[one].labels]
        # A slower member's labels replace a quicker one's only if it did better at left-out sites.
        says = {one.plan: one.weight for one in trial.members}
        if not (best := max(drafts, key=lambda one: says.get(one.plan, 0), default=None)):
            return found
        return found.but(draft=_predictions(schedule, results[best]), drafted_by=best.plan.title)
    classes = schedule.context.dataset.class_names
    return found.but(
        predictions=_predictions(schedule, labelled),
        recipe=trial.recipe,
        adaptation=labelled.adaptation,
        method=_method(schedule, results, labelled),
        untaught={site.files[row]: classes[label] for row, label in labelled.untaught.items()},
        model=trial.digest(),
    )


def _predictions(schedule: SiteSchedule, labelled: Labelled) -> list[Prediction]:
    classes, strangers = schedule.context.dataset.class_names, set(labelled.strangers)
    answers = enumerate(zip(schedule.site.files, labelled.labels, labelled.confidences, strict=False))
    return [
        Prediction.of(file, classes[label], confidence, is_unusual=row in strangers)
        for row, (file, label, confidence) in answers
    ]


def _method(schedule: SiteSchedule, results: Results, labelled: Labelled) -> str:
    model = schedule.model(results)
    sentences = [f"The model is the {model.title}.", model.reason]
    sentences += [
        f"The {one.plan.title} was trained with {named(one.recipe)}."
        for one in model.members
        if one.recipe.steps
    ]
    sentences.append(how_it_adapted(labelled.adaptation, labelled.held_back))
    if labelled.untaught:
        sentences.append(
            f"Its last layer also learnt from {counted(len(labelled.untaught), 'checked picture')}."
        )
    return " ".join(filter(None, sentences))

"""`sda-lab label`, `sda-lab review`, `sda-lab predict` and `sda-lab audit`."""

import argparse
from pathlib import Path

from ..api import DATA_OPTIONS, outputs, run_audit, run_labelling, run_model, run_review
from ..models.label_tables import table_writer
from ..runs import store
from ..runs.summary import summarise
from .data import add_data_argument, add_encoding
from .experiments import add_settings, settings_of
from .label_text import labels_text, review_text
from .output import Commands, add_command, emit, given, table
from .progress import Bar
from .run_text import show_run

IMAGES = "a folder, an archive or a table of pictures"


def register(commands: Commands) -> None:
    label = add_command(commands, "label", "label a new site's pictures", _label)
    add_settings(label, "do without this labelled domain (default: use all)")
    add = label.add_argument_group("the new site").add_argument
    add(
        "--new",
        required=True,
        metavar="IMAGES",
        help=f"{IMAGES}, whose folders' names are never read; or unlabelled, for those in DATA",
    )
    add(
        "--checked",
        type=Path,
        metavar="TABLE",
        help="the columns file and label, for random pictures that you checked",
    )
    add("--retrain", action="store_true", help="let the table learn from the checked pictures too")
    add("--no-adapt", dest="adapt", action="store_false", help="make no use of the new pictures in training")

    review = add_command(
        commands, "review", "answer pictures until a run's table is proved right enough", _review
    )
    add = review.add_argument
    add("run", metavar="RUN", help="the id of a run that labelled a site")
    add(
        "--target",
        type=float,
        metavar="P",
        help="how right the table must be (default: 0.95, or as last given)",
    )
    add(
        "--answers",
        type=Path,
        metavar="TABLE",
        help="the columns file and label, to add to the earlier answers",
    )

    predict = add_command(commands, "predict", "use a trained model on pictures", _predict)
    add = predict.add_argument
    add("model", metavar="MODEL", help="a run's id, or a model that was downloaded")
    add("images", metavar="IMAGES", help=IMAGES)
    add("--adapt", action="store_true", help="adapt to the pictures first, which should all be of one site")
    add("--method", help="whose model, of a run's (default: the last method)")
    add("--hold-out", metavar="DOMAIN", help="which model, if the run held each domain out in turn")
    add_encoding(add)
    for parser in (label, review, predict):
        parser.add_argument(
            "--output", "-o", type=Path, metavar="FILE", help="write the table, as .csv or .xlsx"
        )

    audit = add_command(commands, "audit", "say whether a model could cheat on these images", _audit)
    add_data_argument(audit)
    audit.add_argument(
        "--predictions", type=Path, metavar="TABLE", help="a model's answers: the columns file and prediction"
    )


def _label(options: argparse.Namespace) -> None:
    write = table_writer(options.output)
    outputs.check_labelling(options.output, options.data, options.new, vars(options))
    own = {name: getattr(options, name) for name in ("new", "checked", "adapt", "retrain")}
    with Bar() as bar:
        finished = run_labelling(options.data, settings_of(options) | own, bar.show, bar.show_report)
    write(summarise(finished))
    show_run(options, finished, options.output)


def _review(options: argparse.Namespace) -> None:
    write = table_writer(options.output)
    outputs.check_saving(options.output, store.get(options.run), options.answers)
    write(found := summarise(run_review(options.run, options.target, options.answers)))
    emit(options, found, review_text(found, options.output))


def _predict(options: argparse.Namespace) -> None:
    write = table_writer(options.output)
    outputs.check_predicting(options.output, options.model, options.images, options.encoding)
    with Bar() as bar:
        which = options.method, options.hold_out
        found = run_model(
            options.model, options.images, options.adapt, *which, bar.show, options.encoding
        ).as_json()
    write(found)
    emit(options, found, labels_text(found, options.output))


def _audit(options: argparse.Namespace) -> None:
    with Bar() as bar:
        found = run_audit(options.data, options.predictions, given(options, DATA_OPTIONS), bar.show)
    rows = [(one.domain, one.label, str(one.images), f"{one.accuracy:.1%}") for one in found.groups]
    groups = f"The accuracy of {found.groups_of}:\n" + table(("site", "class", "images", "accuracy"), rows)
    summary = found.as_json()
    emit(options, summary, groups if rows else "", *summary["findings"], found.verdict)

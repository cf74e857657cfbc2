"""`sda-lab select` and `sda-lab compare`."""

import argparse
from typing import Any

from ..api import DATA_OPTIONS, run
from ..experiments.methods import METHODS
from ..experiments.spec import DEVICES, EFFORTS, TUNINGS, RunSpec
from ..selection.rules import DEFAULT_RULE, RULES
from ..training.pretrained import KNOWN
from .data import add_data_argument
from .output import Commands, add_command, add_format
from .progress import Bar
from .run_text import show_run


def register(commands: Commands) -> None:
    select = add_command(commands, "select", "find the augmentation that best hides the domain", _run)
    add_settings(select, "leave this domain out (default: use all)")

    compare = add_command(commands, "compare", "train methods and score them on a held-out domain", _run)
    add_settings(compare, "the domain to score on (default: each in turn)")
    add = compare.add_argument
    add("--methods", default="erm,sda", help=f"from {', '.join(METHODS)} (default: %(default)s)")
    add("--recipe", help="also train with this: a .json file, or text as in hue+hflip")
    add("--all-domains", action="store_true", help="hold none out, to get a model to use")
    add(
        "--authors-ranges",
        action="store_true",
        help="train contrast and saturation in 0..2, as the paper's code does",
    )
    add_format(compare)


def add_settings(parser: argparse.ArgumentParser, hold_out_help: str) -> None:
    add = parser.add_argument
    add_data_argument(parser)
    add("--hold-out", metavar="DOMAIN", help=hold_out_help)
    add(
        "--candidates",
        metavar="paper|remedies|all|NAME,...",
        help="what to try; a name may carry a range, as in rotation:-15..15 (default: by rule)",
    )
    add(
        "--folds",
        action=argparse.BooleanOptionalAction,
        help="select on the mean over leave-one-domain-out folds (default: with a pretrained model)",
    )
    add("--affinity", action="store_true", help="also measure each candidate's affinity and diversity")
    add_training_settings(parser)


def add_training_settings(parser: argparse.ArgumentParser, rule: str = DEFAULT_RULE) -> None:
    add = parser.add_argument
    add("--rule", choices=RULES, default=rule, help="how to select (default: %(default)s)")
    add("--effort", choices=EFFORTS, default="quick", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="fixes all that is random (default: %(default)s)")
    add("--seeds", type=int, metavar="N", help="repeats of each training (default: by effort and rule)")
    add(
        "--model",
        default="auto",
        metavar="NAME",
        help=f"auto, scratch, {', '.join(KNOWN)}, a name on the Hugging Face hub, or a folder",
    )
    add("--tuning", choices=TUNINGS, help="of a pretrained model (default: by effort and device)")
    add("--size", type=int, metavar="PIXELS", help="the side that the model sees (default: by effort)")
    add("--images-per-domain", type=int, metavar="N", help="train on a sample (default: by effort)")
    add("--device", choices=DEVICES, default="auto", help="default: a GPU if there is one")
    # This flag has no default here, so that a scheduler given before the command counts too.
    add("--scheduler", default=argparse.SUPPRESS, metavar="ADDRESS", help="train on this Dask cluster")


def settings_of(options: argparse.Namespace) -> dict[str, Any]:
    names = {*RunSpec.model_fields, *DATA_OPTIONS} - {"data"}
    return {name: value for name, value in vars(options).items() if name in names}


def _run(options: argparse.Namespace) -> None:
    with Bar() as bar:
        finished = run(options.data, settings_of(options), bar.show, bar.show_report)
    show_run(options, finished)

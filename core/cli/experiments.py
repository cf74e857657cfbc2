"""`sda-lab select` and `sda-lab compare`."""

import argparse

from ..api import make_spec
from ..experiments.spec import DEVICES, EFFORTS, METHODS, RULES
from ..runs.launch import run_here
from .output import Commands, add_command
from .run_text import progress_bar, show_run

SETTINGS = ("hold_out", "methods", "rule", "candidates", "effort", "seed", "seeds", "model", "device")


def register(commands: Commands) -> None:
    select = add_command(commands, "select", "find the augmentation that best hides the domain", _run)
    _add_settings(select, "leave this domain out (default: use all)")
    select.set_defaults(methods=None)

    compare = add_command(commands, "compare", "train methods and score them on a held-out domain", _run)
    _add_settings(compare, "the domain to score on (default: each in turn)")
    compare.add_argument(
        "--methods", default="erm,sda", help=f"from {', '.join(METHODS)} (default: %(default)s)"
    )


def _add_settings(parser: argparse.ArgumentParser, hold_out_help: str) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="rotated-mnist")
    add("--hold-out", metavar="DOMAIN", help=hold_out_help)
    add("--rule", choices=RULES, default="paper", help="how to select (default: %(default)s)")
    add(
        "--candidates",
        default="paper",
        metavar="paper|all|NAME,...",
        help="what to try; a name may carry a range, as in rotation:-15..15 (default: the paper's ten)",
    )
    add("--effort", choices=EFFORTS, default="quick", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="fixes all that is random (default: %(default)s)")
    add(
        "--seeds", type=int, metavar="N", help="repeats of each training (default: 5 to select, 3 to compare)"
    )
    add("--model", default="auto", metavar="NAME", help="auto or scratch (default: %(default)s)")
    add("--device", choices=DEVICES, default="auto", help="default: a GPU if there is one")


def _run(options: argparse.Namespace) -> None:
    spec = make_spec(options.data, **{name: getattr(options, name) for name in SETTINGS})
    with progress_bar() as on_report:
        run = run_here(spec, on_report)
    show_run(options, run)

"""The command line that repeats a run."""

import shlex

from ..augment.recipe import parse_candidates
from ..experiments.spec import RunSpec
from ..selection.rules import rule_of

# The data is the command's argument, and a scheduler is a place that the reader may not have.
NOT_FLAGS = {"version", "data", "scheduler", "new_site"}
# These are spelt out even at their defaults, which a later release could change.
ALWAYS = {"rule", "effort", "seed"}


def arguments(spec: RunSpec) -> list[str]:
    words = ["compare" if spec.methods else "select", spec.data]
    if site := spec.new_site:
        if site.is_predicted:
            return ["predict", "MODEL", "IMAGES", *(["--adapt"] if site.adapts else [])]
        words = ["label", spec.data, f"--new={site.id}", *([] if site.adapts else ["--no-adapt"])]
        words += ["--checked=checks.csv", "--retrain"] if site.taught else []
    defaults = {name: field.default for name, field in RunSpec.model_fields.items()}
    defaults["candidates"] = parse_candidates(rule_of(spec.rule).usual_candidates)
    for name, default in defaults.items():
        value, flag = getattr(spec, name), name.replace("_", "-")
        if name in NOT_FLAGS or (value == default and name not in ALWAYS):
            continue
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            parts = value if isinstance(value, tuple) else (value,)
            # With "=", a site whose name starts with a dash is not taken for a flag.
            words.append(f"--{flag}=" + ",".join(str(getattr(part, "text", part)) for part in parts))
    return words


def text(spec: RunSpec) -> str:
    return shlex.join(["sda-lab", *arguments(spec)])

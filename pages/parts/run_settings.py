"""The settings that every page which starts a run has. Their names are those of a link."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from ...core import hosting
from ...core.experiments import spec
from ...core.experiments.efforts import DESCRIPTIONS
from ...core.reports.explanations import RULE, SEED
from ...core.runs import admission
from ...core.selection.rules import RULES
from ...core.training.pretrained import KNOWN
from . import candidates, link, ui

MODELS = {
    "auto": "A vote of several",
    "scratch": "Small, from scratch (no download)",
    **{name: f"{known.title}, pretrained" for name, known in KNOWN.items()},
}
FOLDS = {"auto": None, "yes": True, "no": False}
TITLE = "Candidates, model and other settings"


def _named(*choices: str) -> dict[str, str]:
    return {choice: choice for choice in choices}


def _model(name: str) -> str:
    return link.one_of(*MODELS)(name) if hosting.limits() else name


SETTINGS = {
    "rule": link.choice(
        "rule", "How SDA chooses", {name: one.title for name, one in RULES.items()}, help=RULE
    ),
    "effort": link.Field("effort", "quick", link.one_of(*spec.EFFORTS)),
    "seed": link.amount("run_seed", "Random start (seed)", 0, (0, spec.MAX_SEED), help=SEED),
    "seeds": link.amount(
        "run_seeds",
        "Repeats of each training",
        None,
        (1, spec.MAX_SEEDS),
        placeholder="by effort",
    ),
    "device": link.choice(
        "device", "Device", _named(*spec.DEVICES), help="Auto takes a GPU if there is one."
    ),
    "model": link.Field("model", "auto", _model, control=ui.choose),
    "tuning": link.choice(
        "tuning",
        "Pretrained weights",
        _named("auto", *spec.TUNINGS),
        help="Frozen weights are quick. Fine-tuning is slow, and lets augmenting change what the model sees.",
    ),
    "size": link.amount("size", "Pixels a side", None, spec.SIZES, step=2, placeholder="by effort"),
    "images": link.amount(
        "images_per_domain",
        "Pictures of each site",
        None,
        (spec.MIN_IMAGES_PER_DOMAIN, 10**6),
        placeholder="by effort",
    ),
    "folds": link.choice(
        "folds",
        "Select with each site left out",
        _named(*FOLDS),
        help="Leave each training site out in turn and select on the mean, as the paper does for PACS.",
    ),
}
FIELDS = {"candidates": candidates.FIELD, **SETTINGS}


def pick_effort(descriptions: Mapping[spec.Effort, str] = DESCRIPTIONS, key: str = "effort") -> str:
    allowed = admission.efforts()
    if st.session_state.setdefault(key, FIELDS["effort"].default) not in allowed:
        st.warning(f"This link’s effort was lowered to “{allowed[-1]}”, the highest on this server.")
        st.session_state[key] = allowed[-1]
    if len(allowed) > 1:
        st.segmented_control(
            "Effort", allowed, format_func=str.capitalize, required=True, key=key, persist_state="session"
        )
    effort = st.session_state[key]
    st.caption(
        descriptions[effort] if len(allowed) > 1 else f"{effort.capitalize()} effort. {descriptions[effort]}"
    )
    return effort


def pick_all() -> dict[str, Any]:
    """Every setting but the effort, as `make_spec` takes it."""
    return {"candidates": candidates.pick()} | pick_model() | pick_others()


def pick_model(*, with_folds: bool = True) -> dict[str, Any]:
    first, second, third, fourth, fifth = st.columns([3, 2, 2, 2, 2])
    about = "Or type a name on the Hugging Face hub, such as timm/resnet50.a1_in1k, or the path of a folder."
    any_model = {} if hosting.limits() else {"accept_new_options": True, "help": about}
    typed = st.session_state["model"]
    model = FIELDS["model"].show(
        first, label="Model", titles=MODELS | {typed: MODELS.get(typed, typed)}, **any_model
    )
    tuning = FIELDS["tuning"].show(second)
    return {
        "model": model or "auto",
        "tuning": None if tuning == "auto" else tuning,
        "size": FIELDS["size"].show(third),
        "images_per_domain": FIELDS["images"].show(fourth),
        **({"folds": FOLDS[FIELDS["folds"].show(fifth)]} if with_folds else {}),
    }


def pick_others(fields: Mapping[str, link.Field] = FIELDS) -> dict[str, Any]:
    names = ["rule", "seed", "seeds", *([] if hosting.limits() else ["device"])]
    columns = st.columns([3, 2, 3, 2])
    settings = {name: fields[name].show(column) for column, name in zip(columns, names, strict=False)}
    if hosting.limits():
        return settings | {"device": "auto", "scheduler": admission.hosts_scheduler()}
    # The address is never part of a link: whoever runs a scheduler gets the pictures, and can run code here.
    st.session_state.setdefault("scheduler", admission.hosts_scheduler() or "")
    address = st.text_input(
        "Train on a cluster",
        placeholder="Empty for this computer, or a Dask scheduler as in tcp://node1:8786",
        key="scheduler",
        persist_state="session",
        help="Your pictures are sent to its workers. Name only a cluster that you trust.",
    )
    return settings | {"scheduler": address.strip() or None}

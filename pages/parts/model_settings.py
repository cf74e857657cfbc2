"""Choosing the model, and how much of the images it sees."""

from typing import Any

import streamlit as st

from ...core import hosting
from ...core.experiments.spec import MIN_IMAGES_PER_DOMAIN, SIZES, TUNINGS
from ...core.training.pretrained import KNOWN
from . import link

MODELS = {
    "auto": "A vote of several",
    "scratch": "Small, from scratch (no download)",
    **{name: f"{known.title}, pretrained" for name, known in KNOWN.items()},
}
FOLDS = {"auto": None, "yes": True, "no": False}
MOST_IMAGES = 10**6


def _model(name: str) -> str:
    return link.one_of(*MODELS)(name) if hosting.limits() else name


FIELDS = {
    "model": link.Field("model", "auto", _model),
    "tuning": link.Field("tuning", "auto", link.one_of("auto", *TUNINGS)),
    "size": link.Field("size", None, link.whole_number(*SIZES)),
    "images": link.Field("images_per_domain", None, link.whole_number(MIN_IMAGES_PER_DOMAIN, MOST_IMAGES)),
    "folds": link.Field("folds", "auto", link.one_of(*FOLDS)),
}


def pick(*, with_folds: bool = True) -> dict[str, Any]:
    first, second, third, fourth, fifth = st.columns([3, 2, 2, 2, 2])
    takes_any = not hosting.limits()
    model = first.selectbox(
        "Model",
        dict.fromkeys([*MODELS, st.session_state["model"]]),
        format_func=lambda name: MODELS.get(name, name),
        accept_new_options=takes_any,
        key="model",
        persist_state="session",
        help=(
            "Or type a name on the Hugging Face hub, such as timm/resnet50.a1_in1k, or the path of a folder."
            if takes_any
            else None
        ),
    )
    tuning = second.selectbox(
        "Pretrained weights",
        ["auto", *TUNINGS],
        key="tuning",
        persist_state="session",
        help=(
            "Frozen weights are quick. Fine-tuning lets an augmentation change what the model sees, and is "
            "slow."
        ),
    )
    size = third.number_input(
        "Pixels a side",
        *SIZES,
        value=None,
        step=2,
        placeholder="by effort",
        key="size",
        persist_state="session",
    )
    images = fourth.number_input(
        "Pictures of each site",
        MIN_IMAGES_PER_DOMAIN,
        MOST_IMAGES,
        value=None,
        placeholder="by effort",
        key="images_per_domain",
        persist_state="session",
    )
    settings = {
        "model": model or "auto",
        "tuning": None if tuning == "auto" else tuning,
        "size": size,
        "images_per_domain": images,
    }
    if not with_folds:
        return settings
    folds = fifth.selectbox(
        "Select with each site left out",
        FOLDS,
        key="folds",
        persist_state="session",
        help="Leave each training site out in turn and select on the mean, as the paper does for PACS.",
    )
    return settings | {"folds": FOLDS[folds]}

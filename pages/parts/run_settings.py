"""The settings that every page which starts a run has."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core import hosting
from ...core.experiments.efforts import DESCRIPTIONS
from ...core.experiments.spec import DEVICES, EFFORTS, MAX_SEED, MAX_SEEDS, Effort
from ...core.runs import admission
from ...core.selection.rules import DEFAULT_RULE, RULES
from . import link

FIELDS = {
    "rule": link.Field("rule", DEFAULT_RULE, link.one_of(*RULES)),
    "effort": link.Field("effort", "quick", link.one_of(*EFFORTS)),
    "seed": link.Field("run_seed", 0, link.whole_number(0, MAX_SEED)),
    "seeds": link.Field("run_seeds", None, link.whole_number(1, MAX_SEEDS)),
    "device": link.Field("device", "auto", link.one_of(*DEVICES)),
}


def pick_effort(descriptions: Mapping[Effort, str] = DESCRIPTIONS, key: str = "effort") -> str:
    allowed = admission.efforts()
    if st.session_state.setdefault(key, FIELDS["effort"].default) not in allowed:
        st.warning(f"This link’s effort was lowered to “{allowed[-1]}”, the highest on this server.")
        st.session_state[key] = allowed[-1]
    if len(allowed) > 1:
        st.segmented_control(
            "Effort",
            allowed,
            format_func=str.capitalize,
            required=True,
            key=key,
            persist_state="session",
        )
    effort = st.session_state[key]
    st.caption(
        descriptions[effort] if len(allowed) > 1 else f"{effort.capitalize()} effort. {descriptions[effort]}"
    )
    return effort


def pick_others(rule_key: str = "rule") -> dict[str, Any]:
    first, left, middle, right = st.columns([3, 2, 3, 2])
    seed_help = "The same seed gives the same result on the same computer."
    return {
        "rule": first.selectbox(
            "Rule that decides",
            RULES,
            format_func=lambda name: RULES[name].title,
            key=rule_key,
            persist_state="session",
            help=(
                "The paper’s rule always picks what hides the site best. The guarded rule weighs what the "
                "class loses. The tested rule also checks each candidate on a left-out training site."
            ),
        ),
        "seed": left.number_input(
            "Seed", 0, MAX_SEED, key="run_seed", persist_state="session", help=seed_help
        ),
        "seeds": middle.number_input(
            "Repeats of each training",
            1,
            MAX_SEEDS,
            value=None,
            placeholder="As the effort sets",
            key="run_seeds",
            persist_state="session",
        ),
        **_pick_machine(right),
    }


def _pick_machine(place: DeltaGenerator) -> dict[str, str | None]:
    if hosting.limits():
        return {"device": "auto", "scheduler": admission.hosts_scheduler()}
    device = place.selectbox(
        "Device", DEVICES, key="device", persist_state="session", help="Auto takes a GPU if there is one."
    )
    # The address is never part of a link: whoever runs a scheduler gets the images, and can run code here.
    st.session_state.setdefault("scheduler", admission.hosts_scheduler() or "")
    address = st.text_input(
        "Train on a cluster",
        placeholder="Empty for this computer, or a Dask scheduler as in tcp://node1:8786",
        key="scheduler",
        persist_state="session",
        help="Your pictures are sent to its workers. Name only a cluster that you trust.",
    )
    return {"device": device, "scheduler": address.strip() or None}

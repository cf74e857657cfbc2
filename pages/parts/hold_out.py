"""Choosing the site to leave out, which stands in for a new one."""

from collections.abc import Sequence

import streamlit as st

from ...core.data.images import Dataset
from .text import plain

# No site can have these names: a site's name is never empty and never starts with a space.
EACH, ALL, NO_TEST = " each", " all", " none"
WITHOUT_ONE_DOMAIN = {
    EACH: "Each in turn",
    ALL: "None: train on all, for a model to use",
    NO_TEST: "None: only select",
}


def pick_hold_out(dataset: Dataset, others: Sequence[str], *, key: str, rather: str | None) -> str:
    """`others` are offered after the sites. `rather` is chosen at first, if it is on offer."""
    options = [dataset.test_domain] if dataset.test_domain else [*dataset.domain_names]
    options += [one for one in others if one == NO_TEST or not dataset.test_domain]
    if (wanted := st.session_state[key]) not in options:
        if wanted and st.query_params.get("hold_out") == wanted and f"{key}_offered" not in st.session_state:
            st.warning(plain(f"Part of this link was left out: {dataset.title} cannot leave out “{wanted}”."))
        st.session_state[key] = rather if rather in options else options[0]
    st.session_state[f"{key}_offered"] = True
    return st.selectbox(
        "Site to leave out",
        options,
        format_func=lambda name: WITHOUT_ONE_DOMAIN.get(name) or dataset.domain_title(name),
        key=key,
        persist_state="session",
        help="It stands in for a new site: no training sees it, and nothing is chosen on it.",
    )

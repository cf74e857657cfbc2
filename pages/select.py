"""Set a run up, and start it."""

import streamlit as st

from ..core.data.catalogue import BENCHMARKS, family
from ..core.runs import launch
from .parts import datasets, link, navigation, run_settings, start_button
from .parts.hold_out import ALL, NO_TEST, WITHOUT_ONE_DOMAIN, pick_hold_out
from .parts.text import plain

FIELDS = {
    "data": datasets.FIELD,
    "hold_out": link.Field("hold_out", None),
    "affinity": link.switch(
        "affinity",
        "Also measure affinity and diversity",
        False,
        help="Another view of what makes an augmentation good. It takes a short training for each candidate.",
    ),
    **run_settings.FIELDS,
}


def render() -> None:
    launch.ensure_worker()  # The worker loads torch while the user reads.
    st.title("Let SDA choose, and test its choice")
    st.markdown(
        "SDA tries augmentations that make your **sites** (hospitals, cameras, angles) hard to tell apart, "
        "and keeps the one that helps. A site that was left out of all that then shows whether it was right."
    )
    link.adopt("select", FIELDS)
    controls, preview = st.columns([2, 3], gap="large")
    with controls:
        data = datasets.pick()
        dataset = datasets.opened_or_stop(data, st.session_state["run_seed"])
        # With two sites, leaving one out would leave SDA nothing to tell apart.
        rather = None if len(dataset.domain_names) > 2 else ALL
        hold_out = pick_hold_out(dataset, [*WITHOUT_ONE_DOMAIN], key="hold_out", rather=rather)
        effort = run_settings.pick_effort()
    with preview:
        if benchmark := BENCHMARKS.get(family(data)):
            st.markdown(plain(benchmark.description))
        datasets.show_samples(dataset, hold_out)
        navigation.link_to("data", "Use your own pictures" if benchmark else "Counts, colours and warnings")
    with st.expander(run_settings.TITLE):
        settings = run_settings.pick_all() | {"effort": effort, "affinity": FIELDS["affinity"].show()}
    link.publish("select", FIELDS)
    with controls:
        start_button.offer(
            "Run SDA",
            dataset,
            hold_out=None if hold_out in WITHOUT_ONE_DOMAIN else hold_out,
            methods=None if hold_out == NO_TEST else "erm,sda",
            all_domains=hold_out == ALL,
            **settings,
        )

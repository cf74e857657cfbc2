"""Set a run up, and start it."""

import streamlit as st

from ..core.data.catalogue import BENCHMARKS, family
from ..core.errors import LabError
from ..core.experiments.arguments import make_spec
from ..core.runs import launch
from .parts import candidates, datasets, link, model_settings, navigation, run_settings, start_button
from .parts.hold_out import ALL, NO_TEST, WITHOUT_ONE_DOMAIN, pick_hold_out
from .parts.text import plain

FIELDS = {
    "data": datasets.FIELD,
    "hold_out": link.Field("hold_out", None),
    "candidates": candidates.FIELD,
    "affinity": link.Field("affinity", False, lambda text: link.one_of("1")(text) == "1", lambda _: "1"),
    **run_settings.FIELDS,
    **model_settings.FIELDS,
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
        # With two domains, holding one out would leave SDA nothing to tell apart.
        rather = None if len(dataset.domain_names) > 2 else ALL
        hold_out = pick_hold_out(dataset, [*WITHOUT_ONE_DOMAIN], key="hold_out", rather=rather)
        effort = run_settings.pick_effort()
    with preview:
        if benchmark := BENCHMARKS.get(family(data)):
            st.markdown(plain(benchmark.description))
        datasets.show_samples(dataset, hold_out)
        label = "Use your own pictures" if benchmark else "Counts, colours and warnings"
        st.page_link(navigation.page("data"), label=label, icon=":material/photo_library:")
    with st.expander("Candidates, model and other settings"):
        chosen = candidates.pick()
        settings = model_settings.pick() | run_settings.pick_others()
        about = (
            "Another view of what makes an augmentation good. It takes a short training for each candidate."
        )
        settings["affinity"] = st.checkbox("Also measure affinity and diversity", key="affinity", help=about)
    link.publish("select", FIELDS)

    with controls:
        try:
            spec = make_spec(
                data,
                hold_out=None if hold_out in WITHOUT_ONE_DOMAIN else hold_out,
                methods=None if hold_out == NO_TEST else "erm,sda",
                all_domains=hold_out == ALL,
                candidates=chosen,
                effort=effort,
                **settings,
            )
            start_button.offer(spec, dataset, "Run SDA", "You can leave the page and come back.", key="start")
        except LabError as error:
            st.warning(plain(str(error)))

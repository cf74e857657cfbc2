"""Set up the labelling of a new site, and start it."""

from collections.abc import Callable

import streamlit as st

from ..core.data import sites
from ..core.data.images import Dataset
from ..core.experiments.spec import NewSite
from ..core.runs import labelling, launch
from ..core.words import counted
from .data import add
from .parts import controls, datasets, gallery, labels, link, loose_pictures, run_settings, start_button, ui

FIELDS = {"data": datasets.FIELD, **run_settings.FIELDS}
TRY_OUT, ADD, CHOOSE = "Try it out", "Add my own", "Added before, or an example"
TRIED_PICTURES, SHOWN = 400, 6


def render() -> None:
    launch.ensure_worker()  # The worker loads torch while the user reads.
    st.title("Label the pictures of a new site")
    st.markdown(
        "Give labelled pictures from one or more sites, and unlabelled ones from a new site. You get a label "
        "for each. Then you answer a few, until the table is proved to be as right as you need."
    )
    link.adopt("label", FIELDS)
    left, right = st.columns(2, gap="large")
    with left:
        st.header("1. The labelled pictures", anchor=False)
        is_chosen, seed = _pick_way() == CHOOSE, st.session_state["run_seed"]
        dataset = datasets.opened_or_why_not(datasets.pick(), seed) if is_chosen else None
    with right:
        st.header("2. The new pictures", anchor=False)
        site, hold_out = None, None
        with ui.problems():
            site, hold_out = _pick_site(dataset)
    # Adding a data set reruns the page, which would drop the new pictures if their box were not drawn yet.
    with left:
        if dataset:
            datasets.show_samples(dataset, hold_out, SHOWN)
        elif not is_chosen:
            add.offer_ways()
            st.code(add.LAYOUT, language=None)
    start = right.container()
    with st.expander(run_settings.TITLE):
        adapts = st.toggle(
            "Adapt to the new pictures", True, help="Without this, they have no part in training."
        )
        settings = {"effort": run_settings.pick_effort()} | run_settings.pick_all()
    link.publish("label", FIELDS)
    if site and dataset:
        action, new_site = f"Label {counted(len(site.files), 'picture')}", NewSite(id=site.id, adapts=adapts)
        with start:
            start_button.offer(action, dataset, hold_out=hold_out, new_site=new_site, **settings)


def _pick_way() -> str | None:
    """The page starts with an upload, unless a data set has been chosen, linked to or just added."""
    state = st.session_state
    chosen = (state[datasets.FIELD.key], state.get("added"))
    if "labelled_way" not in state or chosen != state["labelled_before"]:
        is_usual = chosen[0] == datasets.FIELD.default and "data" not in st.query_params
        state["labelled_way"] = ADD if is_usual and "labelled_way" not in state else CHOOSE
    state["labelled_before"] = chosen
    return st.segmented_control("They come from", [ADD, CHOOSE], required=True, key="labelled_way")


def _pick_site(dataset: Dataset | None) -> tuple[sites.Site | None, str | None]:
    """Gives the new site and, if a labelled site plays that part, the name of that site."""
    ways = [*loose_pictures.ways(), *([TRY_OUT] if dataset and len(dataset.domain_names) > 1 else [])]
    ways += [controls.OWN_UNLABELLED] if dataset and dataset.imported and dataset.imported.unlabelled else []
    if st.session_state.get("new_site_way") not in ways:
        st.session_state["new_site_way"] = ways[0]
    way = st.segmented_control("They come from", ways, required=True, key="new_site_way") or ways[0]
    domain = None
    if dataset and way == TRY_OUT:
        # As on the scoreboard, the last site is the usual one. MNIST teaches UCI, but not the reverse.
        titles = {name: dataset.domain_title(name) for name in dataset.domain_names}
        usual = dataset.domain_index(dataset.test_domain or dataset.domain_names[-1])
        domain = ui.choose("Hide the labels of this site, and treat it as new", titles, index=usual)
        site = _kept(
            (dataset.fingerprint, domain), lambda: labelling.keep_domain(dataset, domain, TRIED_PICTURES)
        )
    elif dataset and dataset.imported and way == controls.OWN_UNLABELLED:
        with datasets.progress_bar() as progress:
            site = _kept(
                (str(dataset.imported.folder),), lambda: labelling.keep_unlabelled(dataset, progress)
            )
    elif (source := loose_pictures.pick(way, "new_site")) and dataset:
        site = _kept((str(dataset.side), *source.key), lambda: _read(source, dataset))
    else:
        st.caption("They need no labels and no order. The names of their files and folders are never used.")
        return None, None
    row = gallery.Row(
        site.title, [gallery.Tile(one) for one in site.pixels[:SHOWN]], counted(len(site.files), "picture")
    )
    gallery.show([row], key="new_pictures", columns=SHOWN)
    labels.skipped(site.skipped)
    return site, domain


def _read(source: loose_pictures.Source, dataset: Dataset) -> sites.Site:
    with source.on_disk() as path, datasets.progress_bar() as progress:
        return labelling.keep_site(path, dataset, progress, is_upload=not source.path)


def _kept(key: tuple[str, ...], keep: Callable[[], sites.Site]) -> sites.Site:
    """The pictures are read once for each choice, unless they have been cleared away meanwhile."""
    last_key, site = st.session_state.get("new_site", (None, None))
    if key != last_key or not site.folder.exists():
        st.session_state["new_site"] = (key, site := keep())
    return site

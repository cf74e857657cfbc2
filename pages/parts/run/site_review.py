"""A site's labels as they stand: what is proved, the review, the counts, and what can be taken away."""

from contextlib import suppress

import streamlit as st

from ....core.data import sites
from ....core.errors import LabError
from ....core.models.predictions import tally
from ....core.reports import pictures
from ....core.review import wording
from ....core.review.answers import LEAST_TARGET
from ....core.review.review import Count, Review
from ....core.runs import handing_on, owners, reviews, store
from ....core.runs.summary import counts_of
from .. import datasets, labels, navigation, ui
from ..text import plain
from . import site_screen

ONE_BY_ONE, GRID, TABLE = "One by one", "Grid by class", "Table"


@st.fragment
def show(run: store.Run) -> None:
    try:
        review, site = reviews.of(run), pictures.site_of(run)
    except LabError as error:
        st.error(plain(str(error)))
        return
    sentences = [
        tally(review.table, by_class=False),
        f"{wording.standing(review)} {wording.next_step(review)}",
    ]
    (st.success if review.is_finished else st.info)("  \n".join(map(plain, sentences)))
    left, right = st.columns([7, 3], gap="medium")
    with left:
        view = _pick_view(run, review) if site and owners.is_mine(run.id) else TABLE
        if site and view != TABLE:
            site_screen.show(run, review, site, as_grid=view == GRID)
        else:
            labels.table(review.table)
        if not site:
            st.caption("The pictures themselves are not on this computer.")
    with right:
        _counts(run, review, site)


def _pick_view(run: store.Run, review: Review) -> str | None:
    def aim() -> None:
        target = round(st.session_state["review_target"] / 100, 4)
        reviews.change(run, lambda now: now.aiming_at(target))

    with st.container(
        horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute", key="review_controls"
    ):
        view = st.segmented_control("Review", [ONE_BY_ONE, GRID, TABLE], default=ONE_BY_ONE, required=True)
        st.session_state["review_target"] = 100 * review.answers.target
        st.number_input(
            "The table must be this right, in %",
            100 * LEAST_TARGET,
            100.0,
            step=1.0,
            format="%g",
            key="review_target",
            on_change=aim,
            width=230,
        )
    return view


def _counts(run: store.Run, review: Review, site: sites.Site | None) -> None:
    place, counts = st.container(), review.counts
    others = {
        one.id: one
        for one in store.newest_first()
        if one.spec.new_site and one.status == "finished" and one.id != run.id
    }
    titles = {
        one.id: f"{one.title.partition(', labelled')[0]} · {one.created:%d %b %H:%M}"
        for one in others.values()
    }
    chosen = (
        st.multiselect("Lay beside other sites", titles, format_func=titles.__getitem__) if others else []
    )
    beside: dict[str, list[Count]] = {}
    for other in chosen:
        with suppress(LabError):
            one = reviews.of(others[other])
            title = one.site.title
            beside[f"{title} · {other}" if title in (review.site.title, *beside) else title] = one.counts
    if beside:
        columns = {
            title: {one.title: one.text for one in own}
            for title, own in {review.site.title: counts, **beside}.items()
        }
    else:
        columns = {
            "In the table": {one.title: f"{one.in_table:,}" for one in counts},
            "True count": {one.title: one.text if one.interval else "–" for one in counts},
        }
    place.dataframe(columns, column_config={"_index": "Class"}, placeholder="–")
    place.caption(wording.ABOUT_COUNTS)

    # A download reads the answers when it is asked for, because another tab may have added some.
    def table() -> tuple[list[dict], dict[str, list[dict]]]:
        now = reviews.of(run)
        every = {now.site.title: now.counts, **beside}
        return [one.as_json() for one in now.table], {title: counts_of(own) for title, own in every.items()}

    with st.container(horizontal=True):
        labels.downloads(table)
        if site:
            ui.download(
                "Pictures in class folders",
                lambda: handing_on.class_folders(reviews.of(run), site),
                "sorted.zip",
            )
    if site and run.spec.data and owners.is_mine(run.id):
        _offer_to_add(run, review, site)


def _offer_to_add(run: store.Run, review: Review, site: sites.Site) -> None:
    about = (
        "This makes a new set of labelled pictures for the next site. It takes your answers and, once the "
        "target is met, the model’s labels, which stay in a folder of their own."
    )
    title, icon = "Add this site to the labelled pictures", ":material/add_photo_alternate:"
    if st.button(title, icon=icon, help=about, disabled=not review.given):
        with ui.problems(), datasets.progress_bar() as progress:
            navigation.go("label", data=handing_on.add_to_labelled(run, review, site, progress).id)

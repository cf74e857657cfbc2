"""Which pictures the page shows: some of a data set, or a few that were dropped in."""

from dataclasses import dataclass

import streamlit as st

from ...core.data import snapshots
from ...core.data.decode import SUFFIXES
from ...core.data.images import Dataset, Pixels
from ...core.data.splits import showcase
from ...core.errors import LabError
from ..parts import datasets, link, uploads
from ..parts.text import plain


def _names(text: str) -> list[str]:
    names = text.split(",")[: snapshots.MAX_AT_ONCE]
    for name in names:
        snapshots.load(name)
    return names


FIELDS = {
    "data": datasets.FIELD,
    "dropped": link.Field("dropped", [], _names, ",".join),
    "pictures": link.Field("picture_seed", 0, link.number(0, 2**32)),
}


@dataclass(frozen=True)
class Source:
    # Each row has a title and a picture.
    pictures: list[tuple[str, Pixels]]
    # Dropped pictures belong to no data set.
    dataset: Dataset | None

    @property
    def examples(self) -> list[Pixels]:
        """A fitted step borrows from the pictures on show, which come from every site."""
        return [picture for _, picture in self.pictures]


def pick() -> Source:
    data = st.session_state[datasets.FIELD.key]
    # Dropped pictures give way to a data set that was chosen on another page since they were last shown.
    if st.session_state.get("dropped_over", data) != data and "dropped" not in st.query_params:
        st.session_state["dropped"] = []
    dropped, st.session_state["dropped_over"] = st.session_state["dropped"], data
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if dropped:
            st.button(
                "Back to a data set",
                icon=":material/undo:",
                on_click=lambda: st.session_state.update(dropped=[]),
            )
        else:
            data = datasets.pick()
        with st.popover("My pictures", icon=":material/add_photo_alternate:"):
            st.file_uploader(
                f"Drop in up to {snapshots.MAX_AT_ONCE} pictures",
                type=list(SUFFIXES),
                accept_multiple_files=True,
                key="dropped_files",
                on_change=_keep_dropped,
                max_upload_size=uploads.megabytes(200),
            )
    for problem in st.session_state.pop("dropped_problems", []):
        st.warning(plain(problem))
    if dropped:
        return Source(
            [(f"Picture {place + 1}", snapshots.load(name)) for place, name in enumerate(dropped)], None
        )
    dataset = datasets.opened_or_stop(data)
    sites = dataset.domain_names[: datasets.SHOWN_DOMAINS]
    return Source([_one_of(dataset, name) for name in sites], dataset)


def _one_of(dataset: Dataset, domain: str) -> tuple[str, Pixels]:
    """The class is the same at every site that has it, so that the rows differ by their site alone."""
    seed = st.session_state["picture_seed"]
    images = dataset.training_images([domain])
    same_class = images[images.labels == (seed + 4) % len(dataset.class_names)]
    shown = showcase(same_class if len(same_class) else images, 1, seed)
    return dataset.domain_title(domain), shown.pixels()[0]


def _keep_dropped() -> None:
    files = st.session_state["dropped_files"]
    try:
        names, problems = snapshots.keep_all(
            [(one.name, one.getvalue()) for one in files[: snapshots.MAX_AT_ONCE]]
        )
    except LabError as error:
        names, problems = [], [str(error)]
    if len(files) > snapshots.MAX_AT_ONCE:
        problems.append(f"Only the first {snapshots.MAX_AT_ONCE} pictures are shown.")
    st.session_state.update(dropped=names, dropped_problems=problems)

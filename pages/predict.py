"""Use a trained model on any pictures."""

import streamlit as st

from ..core import hosting
from ..core.data import sites
from ..core.data.unlabelled import open_pictures
from ..core.experiments.methods import method_of
from ..core.models.predictions import Predicted, tally
from ..core.runs import labelling, models, naming, new_sites, store
from .parts import datasets, labels, link, loose_pictures, navigation, ui
from .parts.text import plain

FIELDS = {"model": link.Field("used_model", None)}
DOWNLOADED = "downloaded"


def render() -> None:
    st.title("Use a model on your pictures")
    st.markdown(
        "Any model that was trained here, or downloaded from SDA Lab, labels as many pictures as you have."
    )
    link.adopt("predict", FIELDS)
    left, right = st.columns(2, gap="large")
    with left:
        st.header("1. The model", anchor=False)
        model = _pick_model()
    link.publish("predict", FIELDS)
    with ui.problems():
        with right:
            st.header("2. The pictures", anchor=False)
            ways = loose_pictures.ways()
            source = loose_pictures.pick(
                st.segmented_control("They come from", ways, default=ways[0], required=True), "predict"
            )
            about = "This often helps if the pictures are all of one site that the model does not know."
            adapt = st.toggle("Adapt to these pictures first", help=about)
            is_asked = ui.start("Label them", width="stretch", disabled=not (model and source))
        if not (model and source):
            return
        asked = (model if isinstance(model, str) else model.key, source.key, adapt)
        if is_asked:
            st.session_state["predicted"] = (asked, _predict(model, source, adapt))
        answered, found = st.session_state.get("predicted", (None, None))
        if answered == asked:
            _show(found)


def _pick_model() -> str | loose_pictures.Source | None:
    """Gives a stored model's key, or the upload of a downloaded one."""
    titles: dict[str, str] = {}
    for run in store.newest_first():
        for one in models.of(run):
            parts = [
                naming.in_full(run),
                one.method and method_of(one.method).title,
                one.method and one.held_out and f"without {one.held_out}",
            ]
            titles.setdefault(one.key, f"{' · '.join(filter(None, parts))} · {run.created:%d %b %H:%M}")
    if not hosting.limits():
        titles[DOWNLOADED] = "A model that was downloaded…"
    if len(titles) <= (DOWNLOADED in titles):
        st.markdown("No model has been trained here yet.")
        navigation.link_to("label", "Train one for a new site")
    if not titles:
        return None
    if (wanted := st.session_state["used_model"]) not in titles:
        if wanted:
            st.warning("The model that this link names is not among yours. Its run may have been deleted.")
        st.session_state["used_model"] = next(iter(titles))
    key = ui.choose("Model", titles, key="used_model")
    if key != DOWNLOADED:
        return key
    file = st.file_uploader("The zip that a run’s Model button gave", ["zip"])
    return loose_pictures.Source((file,)) if file else None


def _predict(model: str | loose_pictures.Source, source: loose_pictures.Source, adapt: bool) -> Predicted:
    """Opens a run with the labels. It returns them only if the pictures are too many to keep."""
    with st.spinner("Loading the model…"):
        from ..core.models import batches, downloaded
        from ..core.models.model import load
        from ..core.runs import predicting

        if isinstance(model, str):
            opened = load(model)
        else:
            with model.on_disk() as path:
                opened = downloaded.open_model(path)
    with (
        source.on_disk() as path,
        open_pictures(path, is_upload=not source.path) as pictures,
        datasets.progress_bar() as progress,
    ):
        if len(pictures) > sites.MAX_PICTURES:
            return batches.predict_all(opened, pictures, progress, adapt=adapt)
        site = labelling.keep(
            labelling.title_of(path), pictures, opened.card.stored_side, opened.card.view, progress
        )
        trainers = (run for run in store.newest_first() if any(one.key == model for one in models.of(run)))
        with new_sites.awaiting_run(site.id):
            run_id = predicting.as_run(opened, next(trainers, None), site, progress, adapt=adapt)
    navigation.go("runs", run=run_id)


def _show(found: Predicted) -> None:
    st.info(plain(" ".join([tally(found.predictions), *found.notes])))
    st.caption(
        f"More than {sites.MAX_PICTURES:,} pictures cannot be kept or reviewed, so download their labels now."
    )
    with st.container(horizontal=True):
        labels.downloads(lambda: ([one.as_json() for one in found.predictions], {}))
    labels.skipped(found.skipped)

"""A trained model up close: where it errs, what it says of a new picture, and its download."""

import streamlit as st

from ....core.augment.recipe import Recipe
from ....core.data.decode import SUFFIXES
from ....core.experiments.methods import method_of
from ....core.models import onnx_file, stored
from ....core.reports import figures
from ....core.results.report import Fold, Report
from ....core.runs import finished_trials, naming
from ....core.runs.store import Run
from .. import chart, gallery, ui, uploads
from ..text import plain

LIKELIEST = 3


def show(run: Run, report: Report, fold: Fold) -> None:
    finished = {training.method: training for training in fold.trainings if training.trials}
    if not finished:
        return
    st.header("The trained model, up close", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.segmented_control(
            "Model",
            finished,
            default=next((name for name in finished if method_of(name).selects), [*finished][-1]),
            format_func=lambda name: plain(method_of(name).title),
            required=True,
            label_visibility="collapsed",
        )
        training = finished[method]
        if training.model:
            name = f"model-{training.method}-{naming.file_stem(run, training.recipe)}.zip"
            downloads(training.model, training.recipe, name)
    where = plain(f"on {fold.held_out_title or 'the pictures set aside'}")
    if box := ui.fold("Which classes it gets right, and what it takes for what", "grids"):
        left, right = box.columns(2, gap="large")
        with left:
            chart.show(**figures.by_class(report, fold, training), key="by_class")
            st.caption("Accuracy. The training sites are scored on a few pictures, so their cells are rough.")
        with right:
            chart.show(**figures.confusion(report, fold, training), key="confusion")
            st.caption(f"Its answers {where}. Both grids count every repeat, and the rest only the first.")
    if not training.model:  # A run from another computer comes without its models.
        return
    with ui.problems(st.warning):
        model = stored.read(training.model)
        _made(model, method_of(method).pictures)
        _mistakes(model, where)
        _new_picture(training.model)


def downloads(key: str, recipe: Recipe, file_name: str) -> None:
    def pack() -> bytes:
        from ....core.models.bundle import pack  # This loads PyTorch, which takes seconds.

        return pack(key)

    about = (
        "The model as a zip, which “Use a model” opens. It also holds predict.py, which runs it in Python."
    )
    ui.download("Model", pack, file_name, mime="application/zip", help=about, on_click="rerun")
    with st.popover("ONNX", icon=":material/download:"):
        _as_onnx(key, file_name.removesuffix(".zip") + ".onnx")
    ui.download("Recipe", recipe.to_file(), "recipe.json")


@st.fragment
def _as_onnx(key: str, file_name: str) -> None:
    """The file is made before it is offered, because a download that fails cannot say why."""
    st.markdown(
        "The same model as one file that other programs can run, with no Python. It takes pictures of any "
        "size, and gives each class’s probability."
    )
    place = st.empty()
    with ui.problems(place.warning):
        onnx_file.check_installed()
        if place.button("Make the ONNX file", key=f"onnx_{key}"):
            with place, st.spinner("Making it, which can take a minute…"):
                content = onnx_file.of_stored(key)
            place.download_button(
                f"Download {file_name}", content, file_name, on_click="ignore", type="primary"
            )


def _made(model: stored.Stored, shown: str) -> None:
    if model.made_pixels is not None:
        st.subheader("The pictures that it made to learn from", anchor=False)
        rows = zip(("Real", "Real", "Made"), model.made_pixels.swapaxes(0, 1), strict=True)
        gallery.show(
            [gallery.Row(title, [*map(gallery.Tile, row)]) for title, row in rows], key="made", columns=10
        )
        st.caption(f"Each column is {shown}, from the last step of training.")


def _mistakes(model: stored.Stored, where: str) -> None:
    st.subheader(f"Its most confident mistakes {where}", anchor=False)
    if not model.card.mistakes:
        st.markdown("It made none.")
        return
    if finished_trials.lost_its_pictures(model):
        st.markdown("Their pictures were deleted with the data set.")
        return
    names = model.card.classes
    tiles = [
        gallery.Tile(
            pixels, f"is {names[one.label]}\nsaid {names[one.predicted]}, {one.confidence:.0%}", hint=one.file
        )
        for one, pixels in zip(model.card.mistakes, model.mistake_pixels, strict=True)
    ]
    gallery.show([gallery.Row("", tiles)], key="mistakes", columns=8)


def _new_picture(key: str) -> None:
    st.subheader("Try it on a new picture", anchor=False)
    left, right = st.columns(2, gap="large")
    file = left.file_uploader(
        "Drop in a picture", list(SUFFIXES), key="new_picture", max_upload_size=uploads.megabytes(200)
    )
    if not file:
        return
    with right, st.spinner("Loading the model…"):
        from ....core.models.model import predict

        pixels, chances = predict(key, file.getvalue())
    with right, st.container(horizontal=True, key="prediction"):
        with st.container(width=150):
            gallery.show([gallery.Row("", [gallery.Tile(pixels, "as the model sees it")])], key="predicted")
        with st.container():
            for name, chance in [*chances.items()][:LIKELIEST]:
                ui.progress(chance, f"{name}: {chance:.0%}")
    right.caption("It always picks among the classes that it knows, even for a picture of something else.")

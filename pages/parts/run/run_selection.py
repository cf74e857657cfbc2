"""A selection on the page: the paper's bars, the guarded rule's weighing, and both picks."""

import streamlit as st

from ....core.charts import runs as run_charts
from ....core.experiments.report import Selection
from ....core.words import counted, listing
from .. import chart, navigation
from ..text import plain


def bars(selection: Selection) -> None:
    chart.show(
        run_charts.domain_accuracy(selection),
        key="domain_accuracy",
        description="Domain accuracy under each candidate augmentation",
        height=run_charts.height_for(selection),
    )
    if selection.paper_verdict:
        st.info(plain(selection.paper_verdict))
    st.caption(
        "Each bar is a classifier that learns to name the domain from augmented images and is tested on "
        f"untouched ones. Whiskers are one standard error over {counted(selection.seeds, 'seed')}. "
        "Chance is always guessing the largest domain."
        + f" Each bar is a mean over {selection.folds} folds, which leave out one training domain in turn."
        * (selection.folds > 1)
    )


def weighing(selection: Selection) -> None:
    findings = selection.findings
    if findings is None or findings.alone or not selection.verdict:
        description = "Domain signal removed against label signal lost"
        chart.show(
            run_charts.trade_off(findings),
            key="trade_off",
            description=description,
            height=run_charts.height_for(selection),
        )
    if selection.verdict:
        st.success(plain(selection.verdict))
    if findings is None or findings.alone:
        st.caption(
            "Top left is best: the domain is hidden and the label is kept. Whiskers are one standard error, "
            "over images and seeds. This rule is SDA Lab’s own, and not the paper’s."
        )


def outcome(selection: Selection, data: str) -> None:
    if selection.against_truth:
        st.container(key="against_truth").info(plain(selection.against_truth), icon=":material/flag:")
    if selection.findings and selection.reasons:
        kept = [one.text for one in selection.selected]
        with st.expander("Why each candidate was kept or dropped", key="reasons"):
            recipes = sorted(
                (one.recipe for one in selection.candidates[1:]), key=lambda one: one.text not in kept
            )
            st.markdown(
                "\n".join(
                    f"- **{plain(one.title)}**. {plain(selection.reasons[one.text])}" for one in recipes
                )
            )
    if selection.recipe and selection.recipe.steps:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.download_button(
                "Selected recipe",
                selection.recipe.to_file(),
                "recipe.json",
                icon=":material/download:",
                on_click="ignore",
            )
            st.page_link(
                navigation.page("augmentations"),
                label=plain(f"See {listing(step.name for step in selection.recipe.steps)} on the images"),
                icon=":material/auto_fix_high:",
                query_params={"data": data, "recipe": selection.recipe.text},
            )

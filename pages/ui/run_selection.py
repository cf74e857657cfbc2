"""A selection on the page: the paper's bars, the guarded rule's weighing, and both picks."""

import plotly.graph_objects as go
import streamlit as st

from ...core.experiments.report import Selection
from ...core.selection.guarded.findings import Findings, Weighing
from ...core.selection.guarded.thresholds import LEAST_REMOVED
from ...core.words import counted, listing
from . import chart, navigation, palette, run_charts
from .text import chart_text, plain

# Names of points nearer to each other than this would overlap.
NAME_ROOM = (0.4, 0.06)


def bars(selection: Selection) -> None:
    chart.show(
        run_charts.domain_accuracy(selection),
        key="domain_accuracy",
        description="Domain accuracy under each candidate augmentation",
        height=_height(selection),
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
        chart.show(_trade_off(findings), key="trade_off", description=description, height=_height(selection))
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


def _height(selection: Selection) -> int:
    return max(340, 100 + 30 * len(selection.candidates))


def _trade_off(findings: Findings | None) -> go.Figure:
    figure = chart.figure("Label signal lost", "Domain signal removed")
    alone, tried = (findings.alone, findings.tried) if findings else ((), ())
    chosen = [findings.chosen] if findings and findings.chosen else []
    names = _names([*chosen, *sorted(alone, key=lambda one: -one.removed)])
    for name, points, marker in (
        ("Other strengths and combinations", tried, {"color": palette.BASELINE, "size": 8, "opacity": 0.6}),
        ("Candidates", alone, {"color": palette.DOMAIN, "size": 12}),
        ("Selected", chosen, {"color": palette.SELECTED, "size": 22, "symbol": "star"}),
    ):
        whisker = {"type": "data", "thickness": 1, "width": 0, "color": marker["color"]}
        figure.add_scatter(
            x=[one.lost for one in points],
            y=[one.removed for one in points],
            error_x=whisker | {"array": [one.lost_error for one in points]},
            error_y=whisker | {"array": [one.removed_error for one in points]},
            mode="markers+text",
            text=[names.pop(one, "") if points is chosen or one not in chosen else "" for one in points],
            # The selected recipe's stronger variants lie just to its right.
            textposition="bottom right" if points is chosen else "middle right",
            hovertext=[
                f"{chart_text(one.recipe.title)}: {one.removed:z.0%} removed, {one.lost:z.0%} lost"
                for one in points
            ],
            hoverinfo="text",
            marker=marker,
            name=name,
            cliponaxis=False,
        )
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"dash": "dash", "width": 1.5}, opacity=0.7)
    figure.add_annotation(x=0.8, y=0.4, text="costs more<br>than it hides", showarrow=False, opacity=0.75)
    lowest = min([-0.06, *(min(one.removed, one.lost) - 0.03 for one in alone)])
    figure.update_layout(showlegend=True, legend_traceorder="reversed")
    return figure.update_xaxes(range=[max(lowest, -0.2), 1], tickformat=".0%").update_yaxes(
        range=[max(lowest, -0.5), 1.06], tickformat=".0%"
    )


def _names(points: list[Weighing]) -> dict[Weighing, str]:
    """For those that have room, the first ones first."""
    named: dict[Weighing, str] = {}
    for one in points:
        is_crowded = any(
            abs(one.lost - other.lost) < NAME_ROOM[0] and abs(one.removed - other.removed) < NAME_ROOM[1]
            for other in named
        )
        if not is_crowded and max(one.removed, one.lost) > LEAST_REMOVED / 3:
            named[one] = chart_text(f" {one.recipe.title}")
    return named

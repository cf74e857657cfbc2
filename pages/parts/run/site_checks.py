"""Checking random pictures of a new site, with one key for each."""

from string import ascii_lowercase

import streamlit as st

from ....core.data.images import Pixels
from ....core.errors import LabError
from ....core.results import trust
from ....core.results.labelled import LabelledSite
from ....core.runs import labelling, launch, owners
from ....core.runs.store import Run
from ....core.words import counted
from .. import gallery, navigation
from ..text import plain

# Streamlit keeps C and R for itself.
KEYS = [*"123456789", *(letter for letter in ascii_lowercase if letter not in "cr")]


def show(
    run: Run, classes: tuple[str, ...], site: LabelledSite, checked: trust.Checks, pixels: Pixels
) -> None:
    if not owners.is_mine(run.id):
        return
    waiting = [
        row for row in trust.in_checking_order(site) if site.predictions[row].file not in checked.drawn
    ]
    done, goal_key = len(checked.drawn), f"checks_goal_{run.id}"
    # A check that was broken off goes on after a restart.
    goal = st.session_state.setdefault(goal_key, trust.OFFERED if done else 0)
    if waiting and done < goal:
        _ask(
            run,
            classes,
            site.predictions[waiting[0]].file,
            pixels[waiting[0]],
            checked,
            min(goal, site.pictures),
        )
        return
    with st.container(horizontal=True):
        if count := min(trust.OFFERED, len(waiting)):
            st.button(
                f"Check {count} more" if done else f"Check {counted(count, 'random picture')}",
                icon=":material/fact_check:",
                type="secondary" if done else "primary",
                on_click=st.session_state.update,
                args=[{goal_key: done + count}],
            )
        _retrain(run, checked)


def _ask(
    run: Run, classes: tuple[str, ...], file: str, pixels: Pixels, checked: trust.Checks, goal: int
) -> None:
    def answer(label: str, text: str, shortcut: str | None, place: int) -> None:
        # The key holds the count, so that a press which arrives late cannot label the next picture.
        key = f"check_{len(checked.drawn)}_{place}"
        st.button(
            text,
            key,
            shortcut=shortcut,
            on_click=labelling.record,
            args=[run.id, file, label],
            kwargs={"is_drawn": True},
        )

    with st.container(border=True, horizontal=True, gap="large", key="checking"):
        with st.container(width=240):
            gallery.show([gallery.Row("", [gallery.Tile(pixels)])], key="checked_picture")
        with st.container():
            st.progress(
                len(checked.drawn) / goal, f"**Picture {len(checked.drawn) + 1} of {goal}.** What is it?"
            )
            with st.container(horizontal=True):
                for place, name in enumerate(classes):
                    answer(name, plain(name), KEYS[place] if place < len(KEYS) else None, place)
                answer(trust.NO_CLASS, "None of these", "0", -1)
            st.caption(
                "Press the key or the button. The model’s answer is hidden, so that it cannot sway you."
            )
            if checked.drawn:
                st.button(
                    "Take the last one back",
                    f"undo_{len(checked.drawn)}",
                    icon=":material/undo:",
                    type="tertiary",
                    on_click=labelling.record,
                    args=[run.id, [*checked.drawn][-1], None],
                    kwargs={"is_drawn": True},
                )


def _retrain(run: Run, checked: trust.Checks) -> None:
    spec = labelling.taught_by(run.spec, checked)
    if spec == run.spec or not spec.new_site:
        return
    about = (
        "This starts a new run, whose model also learns from your answers. Its accuracy stays "
        "honest: each checked "
        "picture is scored by a model that was not taught that picture."
    )
    if st.button(
        f"Retrain with my {counted(len(spec.new_site.taught), 'answer')}",
        icon=":material/model_training:",
        help=about,
    ):
        try:
            run_id = launch.submit(spec, checked=checked)
        except LabError as error:
            st.warning(plain(str(error)))
        else:
            st.switch_page(navigation.page("runs"), query_params={"run": run_id})

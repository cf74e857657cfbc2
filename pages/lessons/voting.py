"""A visitor's side of a presented lesson: one tap votes, and the page follows the presenter."""

from contextlib import suppress

import streamlit as st

from ...core import hosting
from ...core.errors import LabError
from ...core.lessons import projector, votes
from ...core.lessons.projector import Place, Slide
from ..parts.run.polling import SHARED_POLL_SECONDS
from ..parts.text import plain
from . import step as step_view
from .address import go


def count(place: Place, choice: str) -> None:
    """A student who works alone must get the answer even if the tally cannot be kept."""
    with suppress(LabError):
        votes.cast(place, choice)


def follow() -> None:
    drawn = _state()
    if slide := drawn[0]:
        with step_view.problems_shown():
            _ballot(slide)
    else:
        st.title("Waiting for your teacher", anchor=False)
        st.markdown("Keep this page open. The question appears here as soon as a lesson is presented.")
    go("All lessons", "list", {})

    # The whole class polls, so a poll draws nothing and only looks whether the page is out of date.
    @st.fragment(run_every=SHARED_POLL_SECONDS)
    def poll() -> None:
        if _state() != drawn:
            st.rerun()

    poll()


def _state() -> tuple[Slide | None, str | None]:
    """The slide, and this visitor's vote on it, which the host may have reset."""
    if slide := projector.current():
        with suppress(LabError):
            return slide, votes.mine(slide)
    return slide, None


def _ballot(slide: Slide) -> None:
    step, own_vote = slide.step, votes.mine(slide)
    key = step_view.key_of(slide.lesson, slide.number)
    st.caption(plain(f"{slide.lesson.title} · step {slide.number} of {len(slide.lesson.step)}"))
    st.title(plain(step.question or step.title), anchor=False)
    if slide.is_revealed:
        st.markdown(
            plain(f"You predicted: {step.choices[own_vote].lower()}.") if own_vote else "Voting is over."
        )
        if slide.answer:
            step_view.explain(step, own_vote, slide.answer)
        else:
            st.info("The answer is not in yet. Watch the screen.")
        return
    with st.container(key="ballot", width=520):
        for choice, words in step.choices.items():
            st.button(
                plain(words),
                icon=f":material/radio_button_{'checked' if choice == own_vote else 'unchecked'}:",
                type="primary" if choice == own_vote else "secondary",
                width="stretch",
                key=f"vote_{key}_{choice}",
                on_click=_vote,
                args=[slide, choice],
            )
    if hosting.leads_class():
        st.info("This is the host’s browser, so its vote is not counted.")
    elif own_vote:
        st.info(plain(f"Your vote is in: {step.choices[own_vote].lower()}. You can still change it."))
    elif st.session_state.get("voted_on") == key:
        st.warning("Your teacher has reset the votes. Vote again.")
    else:
        st.caption("Nobody sees how you voted. The class sees only the totals.")
    with st.expander("Read this step"):
        st.markdown(step.text)


def _vote(slide: Slide, choice: str) -> None:
    votes.cast(slide, choice)
    key = step_view.key_of(slide.lesson, slide.number)
    if votes.mine(slide):
        st.session_state["voted_on"] = key
    # The step then opens with this prediction when the visitor comes to it on their own.
    st.session_state.setdefault("predictions", {})[key] = choice

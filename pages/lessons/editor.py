"""Writing a lesson without a file. Every change is kept in a draft, until that is saved or discarded."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from ...core.errors import LabError
from ...core.lessons import shelf, votes
from ...core.lessons.lesson import MAX_STEPS, Draft, Step
from ...core.words import counted
from ..parts import ui
from ..parts.text import plain
from . import address, reader, sharing, step_form, step_sources
from .address import Unopened, go, move_to

BLANK = Draft(title="")


def _opened() -> tuple[str, Draft]:
    name = st.query_params.get("edit", shelf.NEW)
    if not shelf.may_edit(name):
        raise Unopened(f"You have no lesson called “{name}” to edit.")
    try:
        return name, shelf.draft(name) or Draft(**dict(shelf.shelf().lessons.get(name, BLANK)))
    except LabError as error:
        st.button("Discard those changes", on_click=shelf.discard_draft, args=[name])
        raise Unopened(f"Your unsaved changes to this lesson cannot be read. {error}") from None


def preview() -> None:
    name, draft = _opened()
    if not draft.step:
        raise Unopened("This lesson has no step to preview yet.")
    number = address.step_number(draft)
    with ui.row():
        go("Back to the editor", "edit", {"edit": name, "step": number})
        st.caption("This is a preview of your draft, as a student will see it.", width="content")
    reader.show(draft, number, {"edit": name, "preview": "1"}, lambda _: reader.onward_link(draft))


def show() -> None:
    name, draft = _opened()
    # The fields get new keys whenever the draft has changed by other means than typing in them.
    revision, known = st.session_state.get("draft_revision", (0, None))
    revision += known != (name, draft)
    st.title("Write a lesson" if name == shelf.NEW else "Edit a lesson", anchor=False)
    actions, notices = ui.row(), st.container()
    outline, form = st.columns([2, 3], gap="large")
    typed = draft.but(
        title=outline.text_input("Title of the lesson", draft.title, key=f"lesson_title_{revision}"),
        summary=outline.text_input("A line for the list", draft.summary, key=f"lesson_summary_{revision}"),
    )
    place = address.step_number(draft) - 1 if draft.step else 0
    # The fields are read before the buttons, so that a click never loses what was typed just before it.
    with form:
        if draft.step:
            step = step_form.edit(draft.step[place], place + 1, f"{revision}_{place}")
            typed = typed.but(step=[*draft.step[:place], step, *draft.step[place + 1 :]])
        else:
            st.info("This lesson has no step yet. Add its first from one of your graphs, recipes or runs.")
    with ui.problems(notices.error):
        if typed != draft:
            shelf.keep_draft(name, typed)
            draft = typed
    # If the draft could not be written, the fields keep their keys, and with them what was typed.
    st.session_state["draft_revision"] = revision, (name, draft)
    with outline, ui.problems(notices.error):
        _outline(name, typed, place, revision)
    with notices, suppress(LabError):  # Votes that cannot be read do not stand in the way of editing.
        _warn_of_lost_votes(name, typed)
    with actions, ui.problems(notices.error):
        _actions(name, typed, place)
    # This comes last, because it may have to wait for a data set or for torch.
    if typed.step:
        with form.container():
            step_form.show_outcome(typed.step[place])


def _warn_of_lost_votes(name: str, draft: Draft) -> None:
    saved = shelf.shelf().lessons.get(name)
    for title, count in votes.left_behind(name, saved, draft).items() if saved else ():
        st.warning(
            plain(
                f"“{title}” was removed, or now asks something else. Once you save, the tally leaves out "
                f"its {counted(count, 'vote')}."
            )
        )


def _actions(name: str, draft: Draft, place: int) -> None:
    wants_saving = st.button("Save", type="primary", icon=":material/save:")
    if st.button("Preview", icon=":material/visibility:", disabled=not draft.step):
        move_to(edit=name, step=place + 1, preview=1)
    if st.button("All lessons", icon=":material/list:"):
        move_to()
    if shelf.has_draft(name):
        with st.popover("Discard", icon=":material/delete:"):
            st.button("Discard the unsaved changes", on_click=_discard, args=[name])
        st.caption("Your changes are kept as a draft until you save.", width="content")
    elif name != shelf.NEW:
        with st.popover("Share", icon=":material/link:"), st.container(width=420):
            sharing.offer(name, shelf.shelf().lessons[name])
        st.caption("Everything is saved.", width="content")
    if wants_saving:
        move_to(edit=shelf.save(name, draft), step=place + 1)


def _discard(name: str) -> None:
    shelf.discard_draft(name)
    st.query_params.from_dict({"edit": name})


def _outline(name: str, draft: Draft, place: int, revision: int) -> None:
    steps = list(draft.step)

    def become(changed: Sequence[Step], chosen: int) -> None:
        shelf.keep_draft(name, draft.but(step=changed))
        move_to(edit=name, step=max(min(chosen + 1, len(changed)), 1))

    with st.container(gap="xxsmall", key="outline"):
        for other, step in enumerate(steps):
            if st.button(
                plain(f"{other + 1}. {step.title}"),
                type="primary" if other == place else "secondary",
                width="stretch",
                key=f"choose_step_{other}",
            ):
                move_to(edit=name, step=other + 1)
    with st.container(horizontal=True):
        if steps:
            for label, icon, to in (
                ("Earlier", "arrow_upward", place - 1),
                ("Later", "arrow_downward", place + 1),
            ):
                if st.button(label, icon=f":material/{icon}:", disabled=not 0 <= to < len(steps)):
                    steps.insert(to, steps.pop(place))
                    become(steps, to)
            # The key changes with the draft, so that a double click removes one step and not two.
            if st.button("Remove", icon=":material/delete:", key=f"remove_step_{revision}"):
                st.session_state["removed_step"] = name, place, steps.pop(place)
                become(steps, place)
        of_lesson, was_at, removed = st.session_state.get("removed_step", (None, 0, None))
        if (
            of_lesson == name
            and len(steps) < MAX_STEPS
            and st.button("Undo removing", icon=":material/undo:")
        ):
            del st.session_state["removed_step"]
            become([*steps[:was_at], removed, *steps[was_at:]], was_at)
    if len(steps) == MAX_STEPS:
        st.caption(f"A lesson can have up to {MAX_STEPS} steps.")
    elif added := step_sources.offer(revision):
        become([*steps, added], len(steps))

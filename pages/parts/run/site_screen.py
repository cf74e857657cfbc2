"""The Python half of the review screen: it applies the browser's actions, and sends what to show next."""

from contextlib import suppress
from functools import lru_cache, partial
from string import ascii_lowercase
from typing import Any

import streamlit as st

from ....core.charts.pictures import data_address
from ....core.data import sites
from ....core.data.answers import CANNOT_TELL, NO_CLASS_WORDS
from ....core.data.decode import decode
from ....core.errors import LabError
from ....core.models import stored
from ....core.review.answers import NO_CLASS, label_named
from ....core.review.review import Review
from ....core.runs import owners, reviews
from ....core.runs.store import Run
from ..component import component

# The browser is sent the next few pictures, and the last steps so that it can undo them.
AHEAD, STEPS = 4, 20
TILE_SIDE, LARGE_SIDE, ZOOMED_SIDE = 112, 900, 8192
# The grid shows about this many pictures in all, and within these limits for each class.
IN_THE_GRID, IN_A_ROW = 200, (8, 32)
OTHER_ANSWERS: list[dict[str, Any]] = [
    {"label": NO_CLASS, "title": NO_CLASS_WORDS.capitalize(), "key": "n"},
    {"label": None, "title": CANNOT_TELL.capitalize(), "key": "x"},
]


def show(run: Run, review: Review, site: sites.Site, *, as_grid: bool) -> None:
    key = f"review_{run.id}"
    state = st.session_state.setdefault(
        f"{key}_state", {"done": [], "pages": {}, "zoomed": None, "refusal": ""}
    )
    choices = _choices(review.classes)

    def picture(row: int, side: int) -> dict[str, Any]:
        source = _source(site.id, reviews.basis_key(run), row, side)
        return {"row": row, "file": site.files[row], "source": source}

    def asked(row: int) -> dict[str, Any]:
        # During a proof, the model's answer does not even reach the browser.
        said = {} if review.proof else {"said": review.by_row[row].label}
        return picture(row, LARGE_SIDE) | said | {"is_asked": True}

    data = {
        "question": _question(review, as_grid),
        "is_proving": bool(review.proof),
        "choices": choices,
        "queue": [] if as_grid else [*map(asked, review.to_review[:AHEAD])],
        "grid": _grid(review, site, choices, state["pages"]) if as_grid else None,
        "zoomed": None if state["zoomed"] is None else picture(state["zoomed"], ZOOMED_SIDE),
        "steps": [
            {
                "id": step.id,
                "file": next(iter(step.labels), ""),
                "labels": [*{*step.labels.values()}],
                "count": len(step.labels),
            }
            for step in review.answers.steps[-STEPS:]
        ],
        "done": state["done"],
        "refusal": state["refusal"],
    }
    component("review")(
        key=key,
        data=data,
        on_actions_change=lambda: _receive(run, st.session_state[key].get("actions"), state),
    )


def _question(review: Review, as_grid: bool) -> str:
    if as_grid:
        return "Select pictures, and then give their class. Those that the model doubts most come first."
    if not review.to_review:
        return "No picture needs an answer. You can still look through the grid."
    if review.proof:
        return "Prove: what is this? It was drawn at random, and the model’s answer is hidden."
    return "Teach: what is this? The model is unsure of it, and learns from your answer."


def _choices(classes: list[str]) -> list[dict[str, Any]]:
    """Gives each class a key. If any class is named by a number, digits are kept for such classes."""
    digits = "" if any(name.isdecimal() for name in classes) else "1234567890"
    free = iter([*digits, *(letter for letter in ascii_lowercase if letter not in "nxz")])
    keys = (name if name in [*"0123456789"] else next(free, "") for name in classes)
    return [
        {"label": name, "title": name, "key": key} for name, key in zip(classes, keys, strict=True)
    ] + OTHER_ANSWERS


def _grid(
    review: Review, site: sites.Site, choices: list[dict[str, Any]], pages: dict[str, int]
) -> list[dict[str, Any]]:
    table, size = review.by_row, min(max(IN_THE_GRID // len(choices), IN_A_ROW[0]), IN_A_ROW[1])
    by_class: dict[str | None, list[int]] = {choice["label"]: [] for choice in choices}
    for row in sorted(range(len(table)), key=lambda row: (row in review.given, table[row].confidence)):
        by_class[review.given.get(row, table[row].label)].append(row)

    def tile(row: int) -> dict[str, Any]:
        picture = {"row": row, "file": table[row].file, "source": data_address(site.pixels[row], TILE_SIDE)}
        return picture | {"said": review.given.get(row, table[row].label), "is_answered": row in review.given}

    def line(title: str, rows: list[int]) -> dict[str, Any]:
        count = max(-(-len(rows) // size), 1)
        page = min(pages.get(title, 0), count - 1)
        pictures = [*map(tile, rows[page * size :][:size])]
        return {"title": title, "count": len(rows), "page": page, "pages": count, "pictures": pictures}

    return [line(choice["title"], by_class[choice["label"]]) for choice in choices]


@lru_cache(maxsize=16)
def _source(site_id: str, model_key: str, row: int, side: int) -> str:
    """The picture at its original size if that was kept, with the slice and channels that the model saw."""
    site = sites.get(site_id)
    with suppress(LabError):
        if content := site.original(row):
            return data_address(decode(content, side, keep_shape=True, view=stored.read(model_key).card.view))
    return data_address(site.pixels[row])


def _receive(run: Run, message: dict[str, Any] | None, state: dict[str, Any]) -> None:
    """The browser sends an action until it hears that it is done, so some arrive more than once."""
    if not message:
        return
    fresh = [action for action in message["actions"] if action["id"] not in state["done"]]
    state.update(pages=message["pages"], zoomed=message["zoomed"], refusal="")
    state["done"] = [*state["done"][-100:], *(action["id"] for action in fresh)]
    for action in fresh:
        try:
            if action["do"] != "look":
                owners.check_mine(run.id)
                reviews.change(run, partial(_after, action))
        except LabError as error:
            state["refusal"] = f"That was not recorded. {error}"


def _after(action: dict[str, Any], review: Review) -> Review:
    if action["do"] == "undo":
        return review.without(action["step"])
    table = review.site.predictions
    labels = {table[row].file: text and label_named(text, review.classes) for row, text in action["labels"]}
    return review.answered(labels, action["id"], were_asked=action["were_asked"])
